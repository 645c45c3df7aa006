/* Faults after which the operator edits the cluster file, and starts all nodes again. */
#include "base/clock.h"
#include "tools/drill/crew.h"
#include "tools/drill/kinds.h"

/* The first commit after a start may be a hand-over's. The second is without those that left. */
enum { COMMITS_TO_SETTLE = 2 };

/* Set the roles once the nodes are down. They start at the next wait. */
static int relist(struct run *run)
{
    pardon_all(run);
    for (int i = 0; i < run_site(run); i++) {
        enum role role = run->nodes[i].role;
        run->nodes[i].life = role == ROLE_MEMBER || role == ROLE_LEAVING ? NODE_DOWN : NODE_AWAY;
    }
    return crew_write_list(run);
}

static int restart_as_usual(struct strike *s)
{
    STEP(kill_all(s->run));
    run_log(s->run, "%s: every node is killed, and the first %d are listed again", s->name,
            s->run->count);
    s->at = clock_now();
    crew_reset_roles(s->run);
    TRY(relist(s->run));
    return await_recovery(s, "restart", NOBODY);
}

int strike_lose_node(struct strike *s)
{
    struct run *run = s->run;
    STEP(kill_for_good(s));
    TRY(kill_all(run));
    run_log(run, "  the others are killed, and started with a list that lacks node-%d", s->node);
    run->nodes[s->node].role = ROLE_NONE;
    TRY(relist(run));
    s->effect->fired = true;
    STEP(await_recovery(s, "fault", NOBODY));
    return s->is_last ? 0 : restart_as_usual(s);
}

/* Three times in four, a node is killed while the state moves: half of those times, `mover`. */
static int disturb_move(struct strike *s, int mover)
{
    static const struct trap traps[] = {
        { .visits = { [FAULT_RESTORING] = 1 } },
        { .visits = { [FAULT_RESTORED] = 1 } },
        { .visits = { [FAULT_PAGE_WRITE] = 1, [FAULT_PREPARING] = 1 } },
        { .visits = { [FAULT_PREPARING] = 1 } },
        { .visits = { [FAULT_PREPARED] = 1 } },
        { .visits = { [FAULT_COMMITTED] = 1 } },
    };
    if (choose(s, 4) == 0)
        return 1;
    s->node = choose(s, 2) ? mover : choose(s, s->run->count);
    TRY(set_trap(s, &traps[choose(s, COUNT_OF(traps))]));
    TRY(run_start(s->run, s->node));
    return await_trap(s);
}

static int await_departure(struct strike *s, int leaver)
{
    struct run *run = s->run;
    STEP(await_commits(run, COMMITS_TO_SETTLE));
    while (run->nodes[leaver].life != NODE_AWAY && !is_ending(run))
        TRY(run_wait(run, NEVER));
    return !is_ending(run);
}

/* `mover` joins the members, or leaves them. Each time, they may get another number of workers. */
static int move(struct strike *s, int mover, enum role role)
{
    struct run *run = s->run;
    STEP(kill_all(run));
    int64_t restarted_at = clock_now();
    run->nodes[mover].role = role;
    run->workers = choose(s, 3);
    run_log(run, "%s: every node is killed; node-%d %s, which makes %d", s->name, mover,
            role == ROLE_LEAVING ? "is leaving" : "joins", run_members(run));
    TRY(relist(run));
    watch_early(s); /* the others need not wait for a leaving node that is killed */
    STEP(disturb_move(s, mover));
    s->at = restarted_at;
    STEP(await_recovery(s, "restart", NOBODY));
    return role == ROLE_LEAVING ? await_departure(s, mover) : await_commits(run, COMMITS_TO_SETTLE);
}

int strike_rescale(struct strike *s)
{
    struct run *run = s->run;
    int leaver = s->node;
    STEP(await_moment(s));
    STEP(move(s, leaver, ROLE_LEAVING));
    run->nodes[leaver].role = ROLE_MEMBER;
    STEP(move(s, run_spare(run), ROLE_MEMBER));
    s->effect->fired = true;
    if (s->is_last)
        return 0;
    STEP(move(s, run_spare(run), ROLE_LEAVING));
    run->workers = 0;
    return restart_as_usual(s);
}
