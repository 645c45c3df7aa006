#include "tools/drill/strike.h"

#include <signal.h>

#include "base/clock.h"
#include "base/hash.h"

static const char *const point_names[FAULT_POINTS] = {
    [FAULT_PAGE_WRITE] = "while it writes a snapshot's pages",
    [FAULT_PREPARING] = "with a snapshot's pages written, but not in the catalog",
    [FAULT_PREPARED] = "with a snapshot prepared, and the leader not told",
    [FAULT_COMMITTED] = "with a commit recorded, and nothing of it published",
    [FAULT_PUBLISHING] = "while it publishes committed output",
    [FAULT_RESTORING] = "with a snapshot chosen, and the choice not recorded",
    [FAULT_RESTORED] = "with a snapshot restored, and the leader not told",
    [FAULT_FIRST_ROW] = "at its first row after a restore",
};

int choose(struct strike *s, int count)
{
    return (int)random_below(&s->random, (uint64_t)count);
}

bool is_ending(const struct run *run)
{
    return run_count(run, NODE_FINISHED) > 0;
}

int await_commits(struct run *run, int commits)
{
    while (run->commits < commits && !is_ending(run))
        TRY(run_wait(run, NEVER));
    return !is_ending(run);
}

int await_time(struct run *run, int64_t length)
{
    for (int64_t end = clock_now() + length; clock_now() < end && !is_ending(run);)
        TRY(run_wait(run, end));
    return !is_ending(run);
}

int await_moment(struct strike *s)
{
    STEP(await_commits(s->run, s->commits));
    STEP(await_time(s->run, s->run->setup->options.snapshot_interval / 100 * choose(s, 100)));
    s->at = clock_now();
    return 1;
}

int await_death(struct run *run, int node)
{
    while (run->nodes[node].life == NODE_UP)
        TRY(run_wait(run, NEVER));
    return run->nodes[node].life == NODE_DOWN;
}

int send_signal(struct run *run, int node, int number)
{
    run->nodes[node].doomed |= number == SIGKILL;
    return run_tell(run, node, ORDER_SIGNAL, number, NULL, 0);
}

int kill_now(struct run *run, int node)
{
    TRY(send_signal(run, node, SIGKILL));
    return await_death(run, node);
}

int set_trap(struct strike *s, const struct trap *trap)
{
    s->run->nodes[s->node].doomed = true;
    return run_tell(s->run, s->node, ORDER_TRAP, 0, trap, sizeof *trap);
}

int await_trap(struct strike *s)
{
    const struct member *victim = &s->run->nodes[s->node];
    while (victim->life == NODE_UP && !victim->trapped)
        TRY(run_wait(s->run, NEVER));
    if (!victim->trapped)
        return 0;
    s->at = clock_now();
    run_log(s->run, "%s: node-%d is killed %s", s->name, s->node, point_names[victim->trapped_at]);
    return await_death(s->run, s->node);
}

int kill_at(struct strike *s, struct trap trap)
{
    trap.commits = s->commits;
    TRY(set_trap(s, &trap));
    return await_trap(s);
}

void pardon_all(struct run *run)
{
    for (int i = 0; i < run->count; i++)
        run->nodes[i].doomed = false;
}

static double in_ms(int64_t length)
{
    return (double)length / NS_PER_MS;
}

static void time_commit(struct strike *s, const char *since)
{
    if (!s->run->commit_at)
        return;
    s->effect->commit = s->run->commit_at - s->at;
    run_log(s->run, "  next commit, %.1f ms after the %s", in_ms(s->effect->commit), since);
}

int recover(struct strike *s, const char *since)
{
    struct run *run = s->run;
    s->effect->fired = true;
    pardon_all(run);
    run_watch(run);
    while (!run->commit_at && run_count(run, NODE_FINISHED) < run->count) {
        TRY(run_wait(run, NEVER));
        if (run->first_row_at && !s->effect->first_row) {
            s->effect->first_row = run->first_row_at - s->at;
            run_log(run, "  first row, %.1f ms after the %s", in_ms(s->effect->first_row), since);
        }
    }
    time_commit(s, since);
    run->excuse.text[0] = '\0';
    return 0;
}

int carry_on(struct strike *s)
{
    s->run->commit_at = 0;
    while (!s->run->commit_at && !is_ending(s->run))
        TRY(run_wait(s->run, NEVER));
    time_commit(s, "fault");
    return 0;
}
