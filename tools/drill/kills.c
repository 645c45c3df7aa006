/* Faults that kill processes. */
#include "tools/drill/kinds.h"

static int kill_in_stream(struct strike *s)
{
    STEP(await_moment(s));
    run_log(s->run, "%s: node-%d is killed between commits", s->name, s->node);
    return kill_now(s->run, s->node);
}

int strike_kill(struct strike *s)
{
    STEP(kill_in_stream(s));
    return recover(s, "fault");
}

int strike_kill_all(struct strike *s)
{
    STEP(await_moment(s));
    run_log(s->run, "%s: every node is killed between commits", s->name);
    STEP(kill_all(s->run));
    return recover(s, "fault");
}

/* A node may have few pages, no output or no rows, so such points come with a later, sure one. */

int strike_kill_snapshot(struct strike *s)
{
    const struct trap traps[] = {
        { .visits = { [FAULT_PAGE_WRITE] = 1 + choose(s, 3), [FAULT_PREPARING] = 1 } },
        { .visits = { [FAULT_PREPARING] = 1 } },
        { .visits = { [FAULT_PREPARED] = 1 } },
    };
    STEP(trap_at(s, traps[choose(s, COUNT_OF(traps))]));
    return recover(s, "fault");
}

static int kill_in_commit(struct strike *s)
{
    const struct trap traps[] = {
        { .visits = { [FAULT_COMMITTED] = 1 } },
        { .visits = { [FAULT_PUBLISHING] = 1 + choose(s, 2), [FAULT_COMMITTED] = 2 } },
    };
    return trap_at(s, traps[choose(s, COUNT_OF(traps))]);
}

int strike_kill_commit(struct strike *s)
{
    STEP(kill_in_commit(s));
    return recover(s, "fault");
}

int strike_kill_recovery(struct strike *s)
{
    static const struct trap traps[] = {
        { .visits = { [FAULT_RESTORING] = 1 } },
        { .visits = { [FAULT_RESTORED] = 1 } },
        { .visits = { [FAULT_FIRST_ROW] = 1, [FAULT_PREPARING] = 1 } },
    };
    int first = s->node;
    STEP(kill_in_stream(s));
    s->node = choose(s, s->run->count);
    pardon_all(s->run);
    TRY(set_trap(s, &traps[choose(s, COUNT_OF(traps))]));
    TRY(run_start(s->run, first));
    STEP(await_trap(s));
    return recover(s, "fault");
}

int kill_for_good(struct strike *s)
{
    STEP(kill_in_commit(s));
    s->run->nodes[s->node].life = NODE_AWAY;
    run_log(s->run, "  it is gone for good, and so is its state");
    return run_ask(s->run, s->node, ORDER_LOSE_DISK, 0, NULL, 0) ?: 1;
}
