#include "tools/drill/pool.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/drill/signals.h"

struct seat {
    pid_t pid;              /* 0 if it is free */
    struct buffer timeline; /* what has come through its pipe and is not yet shown */
};

struct pool {
    const struct setup *setup;
    const struct answer *answer;
    struct summary *summary;
    int size, busy;
    struct seat seats[PARALLEL_MAX];
    struct pollfd waits[PARALLEL_MAX + 1]; /* each seat's pipe or -1, and then the signals */
    struct trial *trials;                  /* shared with the children */
};

static _Noreturn void be_trial(const struct pool *pool, struct trial *trial, int fd, pid_t parent)
{
    FILE *timeline = fdopen(fd, "w");
    if (!timeline || prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent)
        _exit(1);
    setlinebuf(timeline);
    trial_run(trial, pool->setup, pool->answer, timeline);
    _exit(0);
}

static int start(struct pool *pool, int64_t seed)
{
    int seat = 0, ends[2];
    while (pool->seats[seat].pid)
        seat++;
    pool->trials[seat] = (struct trial){ .seed = seed };
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno("cannot start a drill");
    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        be_trial(pool, &pool->trials[seat], ends[1], parent);
    int result = pid < 0 ? error_errno("cannot start a drill") : 0;
    close(ends[1]);
    if (result < 0) {
        close(ends[0]);
        return result;
    }
    pool->seats[seat].pid = pid;
    pool->waits[seat].fd = ends[0];
    pool->busy++;
    return 0;
}

static void show(struct seat *seat)
{
    fputs(buffer_text(&seat->timeline), stdout);
    fflush(stdout);
    seat->timeline.length = 0;
}

static void finish(struct pool *pool, int index)
{
    struct seat *seat = &pool->seats[index];
    struct trial *trial = &pool->trials[index];
    int status = 0;
    waitpid(seat->pid, &status, 0);
    if (status != 0) {
        trial->verdict = VERDICT_FAILED;
        buffer_puts(&seat->timeline, "  FAILED: the drill's own process died\n");
    }
    if (!pool->setup->options.quiet || trial->verdict < VERDICT_PASSED)
        show(seat);
    summary_add(pool->summary, trial);
    buffer_free(&seat->timeline);
    close(pool->waits[index].fd);
    *seat = (struct seat){ 0 };
    pool->waits[index].fd = -1;
    pool->busy--;
}

/* A drill that is alone is shown as it goes; the others each in one piece. */
static void read_timeline(struct pool *pool, int index)
{
    char text[4096];
    ssize_t got = read(pool->waits[index].fd, text, sizeof text);
    if (got <= 0) {
        finish(pool, index);
        return;
    }
    buffer_append(&pool->seats[index].timeline, text, (size_t)got);
    if (pool->size == 1 && !pool->setup->options.quiet)
        show(&pool->seats[index]);
}

static void attend(struct pool *pool)
{
    struct pollfd *signals = &pool->waits[pool->size];
    if (poll(pool->waits, (nfds_t)pool->size + 1, -1) < 0)
        return;
    for (int i = 0; i < pool->size; i++) {
        if (signals->revents && pool->seats[i].pid)
            kill(pool->seats[i].pid, signals_pending());
        if (pool->waits[i].revents)
            read_timeline(pool, i);
    }
    if (signals->revents)
        signals->fd = -1;
}

int pool_run(const struct setup *setup, const struct answer *answer, struct summary *summary)
{
    struct pool pool = { setup, answer, summary, .size = setup->options.parallel };
    size_t shared = (size_t)pool.size * sizeof *pool.trials;
    pool.trials = mmap(NULL, shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pool.trials == MAP_FAILED)
        return error_no_memory();
    for (int i = 0; i <= pool.size; i++)
        pool.waits[i] = (struct pollfd){ i < pool.size ? -1 : setup->signals, POLLIN, 0 };

    int result = 0;
    fflush(stdout);
    for (int64_t seed = setup->options.first_seed;;) {
        bool more =
            seed <= setup->options.last_seed && !result && !signals_pending() && !ferror(stdout);
        if (more && pool.busy < pool.size)
            result = start(&pool, seed++);
        else if (pool.busy)
            attend(&pool);
        else
            break;
    }
    munmap(pool.trials, shared);
    return result;
}
