/*
 * Writes ad events as CSV with no header: time, user, page, ad, campaign, ad type, event type and
 * IP address. A row depends on its number and the seed alone, so every layout holds the same rows.
 */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/hash.h"
#include "base/macros.h"

#define START_MS INT64_C(1735689600000) /* 2025-01-01 */

enum {
    ROWS_PER_MS = 10,
    DISORDER_MS = 500, /* within the watermark delay of job.sql, so that no row is late */
    USERS = 1000000,
    PAGES = 10000,
    ADS = 1000,
    CAMPAIGNS = 100,
    ROW_MAX = 128,
};

static const char *const AD_TYPES[] = { "banner", "modal", "search", "mail", "mobile" };
static const char *const EVENT_TYPES[] = { "view", "click", "purchase" };

static char *put_digits(char *at, uint64_t number, int width, char after)
{
    for (int i = width - 1; i >= 0; i--, number /= 10)
        at[i] = (char)('0' + number % 10);
    at[width] = after;
    return at + width + 1;
}

static char *put_number(char *at, uint64_t number, char after)
{
    int width = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        width++;
    return put_digits(at, number, width, after);
}

static char *put_word(char *at, const char *word)
{
    at = stpcpy(at, word);
    *at = ',';
    return at + 1;
}

static char *put_time(char *at, int64_t ms)
{
    /* Calendar arithmetic would be most of the work, and neighbours share their minute. */
    static time_t minute;
    static char prefix[sizeof "2025-01-01 00:00:"];
    if (minute != ms / 60000 * 60) {
        struct tm fields;
        minute = ms / 60000 * 60;
        strftime(prefix, sizeof prefix, "%Y-%m-%d %H:%M:", gmtime_r(&minute, &fields));
    }
    at = mempcpy(at, prefix, sizeof prefix - 1);
    at = put_digits(at, ms / 1000 % 60, 2, '.');
    return put_digits(at, ms % 1000, 3, ',');
}

static char *put_row(char *at, uint64_t row, uint64_t seed)
{
    uint64_t random = hash_finish(hash_finish(seed) + row);
    uint64_t ad = random_below(&random, ADS);
    uint64_t address = random_next(&random);
    at = put_time(at, START_MS + row / ROWS_PER_MS + random_below(&random, DISORDER_MS));
    at = put_number(at, random_below(&random, USERS), ',');
    at = put_number(at, random_below(&random, PAGES), ',');
    at = put_number(at, ad, ',');
    at = put_number(at, ad % CAMPAIGNS, ',');
    at = put_word(at, AD_TYPES[random_below(&random, COUNT_OF(AD_TYPES))]);
    at = put_word(at, EVENT_TYPES[random_below(&random, COUNT_OF(EVENT_TYPES))]);
    for (int i = 0; i < 4; i++, address >>= 8)
        at = put_number(at, address & 0xff, i < 3 ? '.' : '\n');
    return at;
}

static void write_file(const char *path, uint64_t first, uint64_t end, uint64_t step, uint64_t seed)
{
    static char block[1 << 20];
    FILE *file = fopen(path, "w");
    if (!file)
        err(1, "cannot create %s", path);
    for (uint64_t row = first; row < end && !ferror(file);) {
        char *at = block;
        for (; row < end && at < block + sizeof block - ROW_MAX; row += step)
            at = put_row(at, row, seed);
        fwrite(block, 1, at - block, file);
    }
    if (ferror(file) || fclose(file))
        err(1, "cannot write %s", path);
}

static uint64_t number_from(const char *text)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (errno || *end || *text < '0' || *text > '9')
        errx(2, "%s is not a number", text);
    return number;
}

int main(int argc, char **argv)
{
    bool interleaved = argc == 6 && strcmp(argv[4], "interleaved") == 0;
    if (argc != 6 || (!interleaved && strcmp(argv[4], "consecutive") != 0))
        errx(2, "usage: FOLDER ROWS FILES consecutive|interleaved SEED");
    uint64_t rows = number_from(argv[2]), files = number_from(argv[3]), seed = number_from(argv[5]);
    if (!files)
        errx(2, "there must be at least one file");
    for (uint64_t i = 0; i < files; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/events-%05llu.csv", argv[1], (unsigned long long)i);
        if (interleaved)
            write_file(path, i, rows, files, seed);
        else
            write_file(path, rows * i / files, rows * (i + 1) / files, 1, seed);
    }
    return 0;
}
