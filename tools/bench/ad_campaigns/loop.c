/*
 * The ad-campaign query by hand: what the machine can do when only this one job matters. Threads
 * claim chunks of the files, find the separators 64 bytes at a time, and count into arrays of their
 * own. It knows that nothing is quoted, NULL or late, validates no value, and survives no crash.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "base/macros.h"

enum { TIME, USER, PAGE, AD, CAMPAIGN, AD_TYPE, EVENT_TYPE, ADDRESS, COLUMNS };

enum {
    CAMPAIGNS = 100,
    WINDOW_SECONDS = 10,
    WINDOWS_PER_DAY = 86400 / WINDOW_SECONDS,
    DAYS = 1 << 16,    /* from 1970 to 2149 */
    CHUNK = 128 << 10, /* with its separators, this stays in the second-level cache */
    ROW_MAX = 256,
    THREADS_MAX = 1024,
};

struct day {
    uint32_t views[WINDOWS_PER_DAY][CAMPAIGNS];
};

struct input {
    char **paths;
    int count;
    atomic_long *claimed; /* bytes, per file */
};

struct worker {
    pthread_t thread;
    const struct input *input;
    struct day *days[DAYS];
    struct day *today;
    char date[10]; /* of `today` */
    char text[CHUNK + ROW_MAX + 64];
    uint32_t starts[CHUNK + ROW_MAX + 64]; /* where each field of the chunk starts */
    uint32_t views[CHUNK / COLUMNS + ROW_MAX];
};

static void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        errx(1, "out of memory");
    return memory;
}

/* One bit for each comma or newline among 64 bytes. */
ROW_INLINE uint64_t separators(const char *text)
{
    uint64_t bits = 0;
#ifdef __AVX2__
    for (int i = 0; i < 64; i += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(text + i));
        __m256i found = _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(',')),
                                        _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\n')));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(found) << i;
    }
#else
    for (int i = 0; i < 64; i++)
        bits |= (uint64_t)(text[i] == ',' || text[i] == '\n') << i;
#endif
    return bits;
}

/* Fills `starts` from the whole rows between two offsets, and returns the number of fields. */
static size_t find_fields(struct worker *worker, uint32_t begin, uint32_t end)
{
    uint32_t *out = worker->starts;
    *out++ = begin;
    memset(worker->text + end, 0, 64);
    for (uint32_t at = begin; at < end; at += 64) {
        uint64_t bits = separators(worker->text + at);
        int count = __builtin_popcountll(bits), i = 0;
        /* Writing ten, needed or not, is cheaper than a branch that cannot be predicted. */
        for (; i < 10; i++, bits &= bits - 1)
            out[i] = at + 1 + (bits ? __builtin_ctzll(bits) : 64);
        for (; unlikely(bits); i++, bits &= bits - 1)
            out[i] = at + 1 + __builtin_ctzll(bits);
        out += count;
    }
    return out - worker->starts - 1;
}

ROW_INLINE unsigned two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

static void turn_to_day(struct worker *worker, const char *date)
{
    struct tm fields = { .tm_year = two_digits(date) * 100 + two_digits(date + 2) - 1900,
                         .tm_mon = two_digits(date + 5) - 1,
                         .tm_mday = two_digits(date + 8) };
    time_t day = timegm(&fields) / 86400;
    if (day < 0 || day >= DAYS)
        errx(1, "%.10s is out of range", date);
    if (!worker->days[day])
        worker->days[day] = zeroed(1, sizeof(struct day));
    worker->today = worker->days[day];
    memcpy(worker->date, date, sizeof worker->date);
}

ROW_INLINE void count_view(struct worker *worker, const uint32_t *starts)
{
    const char *time = worker->text + starts[TIME], *id = worker->text + starts[CAMPAIGN];
    if (unlikely(memcmp(time, worker->date, sizeof worker->date) != 0))
        turn_to_day(worker, time);
    unsigned minute = two_digits(time + 11) * 60 + two_digits(time + 14);
    unsigned window = (minute * 60 + two_digits(time + 17)) / WINDOW_SECONDS;
    unsigned campaign = id[1] == ',' ? (unsigned)(id[0] - '0') : two_digits(id);
    if (unlikely(window >= WINDOWS_PER_DAY || campaign >= CAMPAIGNS))
        errx(1, "the row at %.23s is out of range", time);
    worker->today->views[window][campaign]++;
}

static void count_rows(struct worker *worker, uint32_t begin, uint32_t end)
{
    size_t fields = find_fields(worker, begin, end), views = 0;
    if (fields % COLUMNS)
        errx(1, "a row does not have %d fields", COLUMNS);
    /* The filter has a pass of its own, where it needs no branch. */
    for (size_t row = 0; row < fields; row += COLUMNS) {
        uint32_t word;
        const char *type = worker->text + worker->starts[row + EVENT_TYPE];
        memcpy(&word, type, sizeof word);
        worker->views[views] = row;
        views += (memcmp(&word, "view", sizeof word) == 0) & (type[4] == ',');
    }
    for (size_t i = 0; i < views; i++)
        count_view(worker, worker->starts + worker->views[i]);
}

/* The offset after the first newline at or after `from`, or `length` if that is past the end. */
static uint32_t next_row(const char *text, size_t from, size_t length)
{
    if (from >= length)
        return length;
    const char *newline = memchr(text + from, '\n', length - from);
    if (!newline)
        errx(1, "a row is too long, or has no end");
    return newline + 1 - text;
}

/* A chunk owns the rows that follow its newlines, and the first chunk the first row too. */
static void count_file(struct worker *worker, const char *path, atomic_long *claimed)
{
    int fd = open(path, O_RDONLY);
    if (fd < 0)
        err(1, "cannot open %s", path);
    for (;;) {
        off_t offset = atomic_fetch_add(claimed, CHUNK);
        ssize_t length = pread(fd, worker->text, CHUNK + ROW_MAX, offset);
        if (length < 0)
            err(1, "cannot read %s", path);
        if (length == 0)
            break;
        count_rows(worker, offset ? next_row(worker->text, 0, length) : 0,
                   next_row(worker->text, CHUNK, length));
    }
    close(fd);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (int i = 0; i < worker->input->count; i++)
        count_file(worker, worker->input->paths[i], &worker->input->claimed[i]);
    return NULL;
}

static void print_window(FILE *out, time_t start, const uint32_t *views)
{
    char text[32];
    struct tm fields;
    strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime_r(&start, &fields));
    for (int campaign = 0; campaign < CAMPAIGNS; campaign++)
        if (views[campaign])
            fprintf(out, "%s,%d,%u\n", text, campaign, views[campaign]);
}

static void print_day(FILE *out, const struct worker *workers, long threads, time_t day)
{
    for (int window = 0; window < WINDOWS_PER_DAY; window++) {
        uint32_t views[CAMPAIGNS] = { 0 }, any = 0;
        for (long i = 0; i < threads; i++)
            for (int campaign = 0; workers[i].days[day] && campaign < CAMPAIGNS; campaign++)
                any |= views[campaign] += workers[i].days[day]->views[window][campaign];
        if (any)
            print_window(out, day * 86400 + window * WINDOW_SECONDS, views);
    }
}

static void write_result(const char *path, const struct worker *workers, long threads)
{
    FILE *out = fopen(path, "w");
    if (!out)
        err(1, "cannot create %s", path);
    for (time_t day = 0; day < DAYS; day++) {
        long i = 0;
        while (i < threads && !workers[i].days[day])
            i++;
        if (i < threads)
            print_day(out, workers, threads, day);
    }
    if (ferror(out) || fclose(out))
        err(1, "cannot write %s", path);
}

static void free_workers(struct worker *workers, long threads)
{
    for (long i = 0; i < threads; i++)
        for (int day = 0; day < DAYS; day++)
            free(workers[i].days[day]);
    free(workers);
}

int main(int argc, char **argv)
{
    long threads = argc > 3 ? strtol(argv[1], NULL, 10) : 0;
    if (threads < 1 || threads > THREADS_MAX)
        errx(2, "usage: THREADS OUTPUT INPUT...");
    struct input input = { argv + 3, argc - 3, zeroed(argc - 3, sizeof(atomic_long)) };
    struct worker *workers = zeroed(threads, sizeof *workers);
    for (long i = 0; i < threads; i++) {
        workers[i].input = &input;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
            errx(1, "cannot start a thread");
    }
    for (long i = 0; i < threads; i++)
        pthread_join(workers[i].thread, NULL);
    write_result(argv[2], workers, threads);
    free_workers(workers, threads);
    free(input.claimed);
    return 0;
}
