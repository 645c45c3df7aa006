#include "tools/drill/faults.h"

#include <signal.h>

#include "base/clock.h"
#include "base/hash.h"
#include "tools/drill/damage.h"
#include "tools/drill/sandbox.h"
#include "tools/drill/strike.h"

/* How many commits a job gets to come upon damage, or to need more room. */
enum { COMMITS_TO_NOTICE = 3 };

/* Kills. */

static int kill_in_stream(struct strike *s)
{
    STEP(await_moment(s));
    run_log(s->run, "%s: node-%d is killed between commits", s->name, s->node);
    return kill_now(s->run, s->node);
}

static int strike_kill(struct strike *s)
{
    STEP(kill_in_stream(s));
    return recover(s, "fault");
}

static int strike_kill_all(struct strike *s)
{
    struct run *run = s->run;
    STEP(await_moment(s));
    run_log(run, "%s: every node is killed between commits", s->name);
    for (int i = 0; i < run->count; i++)
        TRY(send_signal(run, i, SIGKILL));
    for (int i = 0; i < run->count; i++)
        TRY(await_death(run, i));
    return run_count(run, NODE_DOWN) == run->count ? recover(s, "fault") : 0;
}

/* A node may have few pages, no output or no rows, so such points come with a later, sure one. */

static int strike_kill_snapshot(struct strike *s)
{
    const struct trap traps[] = {
        { .visits = { [FAULT_PAGE_WRITE] = 1 + choose(s, 3), [FAULT_PREPARING] = 1 } },
        { .visits = { [FAULT_PREPARING] = 1 } },
        { .visits = { [FAULT_PREPARED] = 1 } },
    };
    STEP(kill_at(s, traps[choose(s, COUNT_OF(traps))]));
    return recover(s, "fault");
}

static int strike_kill_commit(struct strike *s)
{
    const struct trap traps[] = {
        { .visits = { [FAULT_COMMITTED] = 1 } },
        { .visits = { [FAULT_PUBLISHING] = 1 + choose(s, 2), [FAULT_COMMITTED] = 2 } },
    };
    STEP(kill_at(s, traps[choose(s, COUNT_OF(traps))]));
    return recover(s, "fault");
}

static int strike_kill_recovery(struct strike *s)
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

/* Freezes. */

static int freeze(struct strike *s)
{
    STEP(await_moment(s));
    run_log(s->run, "%s: node-%d is frozen", s->name, s->node);
    return send_signal(s->run, s->node, SIGSTOP) ?: 1;
}

static int thaw(struct strike *s)
{
    run_log(s->run, "  node-%d is thawed", s->node);
    return send_signal(s->run, s->node, SIGCONT);
}

static int strike_pause(struct strike *s)
{
    struct run *run = s->run;
    const struct setup *setup = run->setup;
    STEP(freeze(s));
    TRY(await_time(run,
                   MIN(setup->hosts.heartbeat_timeout / 4, 2 * setup->options.snapshot_interval)));
    TRY(thaw(s));
    s->effect->fired = !is_ending(run);
    return carry_on(s);
}

static int strike_freeze(struct strike *s)
{
    struct run *run = s->run;
    STEP(freeze(s));
    for (run->rollbacks = 0; !run->rollbacks && !is_ending(run);)
        TRY(run_wait(run, NEVER));
    TRY(thaw(s));
    return run->rollbacks ? recover(s, "fault") : 0;
}

/* Faults of the state folder, which must stop the job by name if they matter. */

static int await_error(struct strike *s, int commits)
{
    struct run *run = s->run;
    while (run->nodes[s->node].life == NODE_UP && run->commits < commits)
        TRY(run_wait(run, NEVER));
    return 0;
}

static void note_stop(struct strike *s)
{
    const struct error *error = &s->run->nodes[s->node].error;
    s->effect->stopped_job = error->code != 0;
    if (error->code)
        run_log(s->run, "  the job stops: %s", error->message);
}

static int repaired(struct strike *s, const char *how)
{
    s->at = clock_now();
    run_log(s->run, "  %s", how);
    return recover(s, "repair");
}

/* Waits until the job has come upon the damage, or has gone on for a while without. */
static int await_notice(struct strike *s)
{
    struct run *run = s->run;
    const struct member *victim = &run->nodes[s->node];
    run->heals = 0;
    run_watch(run);
    TRY(run_start(run, s->node));
    while (victim->life == NODE_UP && !run->heals &&
           !(run->commit_at && run->commits >= COMMITS_TO_NOTICE))
        TRY(run_wait(run, NEVER));
    /* Otherwise that was the job's last snapshot, which nothing reads. */
    return victim->life != NODE_FINISHED || run->commit_at;
}

static int damage(struct strike *s, enum damage_target target)
{
    struct run *run = s->run;
    /* Killed there, the node will restore just the snapshot that its catalog names. */
    STEP(kill_at(s, (struct trap){ .visits = { [FAULT_COMMITTED] = 1 } }));
    struct damage_order order = { target, random_next(&s->random) };
    TRY(run_ask(run, s->node, ORDER_DAMAGE, 0, &order, sizeof order));
    const char *file = wire_string(&run->message.bytes, 0);
    run_log(run, "  %s: %s", file, wire_string(&run->message.bytes, 1));
    if (target == DAMAGE_CATALOG || !run->setup->hosts.replicas)
        TRY(path_format(&run->excuse, "%s", file));

    STEP(await_notice(s));
    if (run->heals)
        return recover(s, "fault");
    TRY(kill_now(run, s->node));
    note_stop(s);
    if (!s->effect->stopped_job)
        run_log(run, "  the job has gone on without those bytes; node-%d is taken down", s->node);
    TRY(run_ask(run, s->node, ORDER_UNDAMAGE, 0, NULL, 0));
    return repaired(s, "the bytes are put back");
}

static int strike_damage_page(struct strike *s)
{
    return damage(s, DAMAGE_PAGE);
}

static int strike_damage_catalog(struct strike *s)
{
    return damage(s, DAMAGE_CATALOG);
}

static int fail_writes(struct strike *s)
{
    struct run *run = s->run;
    run_log(run, "%s: writes of pages to %s are made to fail", s->name, run->excuse.text);
    TRY(run_tell(run, s->node, ORDER_FAIL_WRITES, 0, NULL, 0));
    return await_error(s, run->commits + COMMITS_TO_NOTICE);
}

/* The job then stops wherever it writes first, and that node is the victim. */
static int fail_all_writes(struct strike *s)
{
    struct run *run = s->run;
    run_log(run, "%s: node-%d writes no pages, so those of all nodes fail", s->name, s->node);
    TRY(path_format(&run->excuse, SANDBOX_STATE "/node-"));
    for (int i = 0; i < run->count; i++) {
        run->nodes[i].doomed = true;
        TRY(run_tell(run, i, ORDER_FAIL_WRITES, 0, NULL, 0));
    }
    while (run_count(run, NODE_UP) == run->count)
        TRY(run_wait(run, NEVER));
    for (int i = 0; i < run->count; i++)
        if (run->nodes[i].life != NODE_UP)
            s->node = i;
    return 0;
}

static int strike_fill(struct strike *s)
{
    struct run *run = s->run;
    struct member *victim = &run->nodes[s->node];
    STEP(await_commits(run, s->commits));
    TRY(path_format(&run->excuse, SANDBOX_STATE "/node-%d/", s->node));
    victim->doomed = true;
    TRY(run_ask(run, s->node, ORDER_FILL, 0, NULL, 0));
    if (run->message.value) {
        run_log(run, "%s: the file system of %s is full", s->name, run->excuse.text);
        TRY(await_error(s, s->commits + COMMITS_TO_NOTICE));
    }
    /* Where the job reuses the room that it has, even a full file system does not stop it. */
    if (victim->life == NODE_UP)
        TRY(fail_writes(s));
    if (victim->life == NODE_UP)
        TRY(fail_all_writes(s));
    if (!run->nodes[s->node].error.code)
        return 0;
    note_stop(s);
    for (int i = 0; i < run->count; i++)
        TRY(run_ask(run, i, ORDER_MAKE_ROOM, 0, NULL, 0));
    return repaired(s, "room is made");
}

const struct fault_kind fault_kinds[FAULT_KINDS] = {
    { "kill", "kill one node", strike_kill, .snapshots = 2 },
    { "kill-all", "kill every node", strike_kill_all, .snapshots = 2 },
    { "kill-snapshot", "kill a node during a snapshot", strike_kill_snapshot, .snapshots = 1 },
    { "kill-commit", "kill a node during a commit", strike_kill_commit, .snapshots = 3 },
    { "kill-recovery", "kill a node, and one during the recovery", strike_kill_recovery,
      .snapshots = 2 },
    { "pause", "freeze a node for less than the heartbeat timeout", strike_pause, .snapshots = 4 },
    { "freeze", "freeze a node until the others give it up", strike_freeze, .snapshots = 2,
      .needs_peers = true },
    { "damage-page", "damage a page of the newest snapshot", strike_damage_page, .snapshots = 2 },
    { "damage-catalog", "damage the catalog", strike_damage_catalog, .snapshots = 2 },
    { "fill", "fill a node's state folder", strike_fill, .snapshots = 2 * COMMITS_TO_NOTICE,
      .needs_own_disk = true },
};

int fault_strike(struct run *run, const struct fault *fault, struct effect *effect)
{
    const struct fault_kind *kind = &fault_kinds[fault->kind];
    struct strike strike = { .run = run,
                             .name = kind->name,
                             .node = fault->node,
                             .commits = run->commits + fault->commits,
                             .random = fault->random,
                             .effect = effect };
    *effect = (struct effect){ .kind = fault->kind };
    if (!is_ending(run))
        TRY(kind->strike(&strike));
    pardon_all(run);
    if (!effect->fired)
        run_log(run, "%s: too late; the input has ended", kind->name);
    return 0;
}
