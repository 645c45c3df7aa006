/* Faults of a state folder. What replicas cannot make good must stop the job, and name the file. */
#include "base/clock.h"
#include "base/hash.h"
#include "tools/drill/damage.h"
#include "tools/drill/kinds.h"
#include "tools/drill/sandbox.h"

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
    STEP(trap_at(s, (struct trap){ .visits = { [FAULT_COMMITTED] = 1 } }));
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
    if (s->effect->stopped_job && run->setup->hosts.replicas && choose(s, 2)) {
        TRY(run_ask(run, s->node, ORDER_LOSE_DISK, 0, NULL, 0));
        return repaired(s, "the folder is removed");
    }
    TRY(run_ask(run, s->node, ORDER_UNDAMAGE, 0, NULL, 0));
    return repaired(s, "the bytes are put back");
}

int strike_damage_page(struct strike *s)
{
    return damage(s, DAMAGE_PAGE);
}

int strike_damage_catalog(struct strike *s)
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

int strike_fill(struct strike *s)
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

/* One time in three, the new disk is lost too before it has all its copies. */
static int maybe_lose_again(struct strike *s)
{
    const struct trap traps[] = {
        { .visits = { [FAULT_PAGE_WRITE] = 1 + choose(s, 2), [FAULT_PREPARING] = 1 } },
        { .visits = { [FAULT_PREPARED] = 1 } },
    };
    if (choose(s, 3))
        return 1;
    pardon_all(s->run);
    TRY(set_trap(s, &traps[choose(s, COUNT_OF(traps))]));
    TRY(run_start(s->run, s->node));
    STEP(await_trap(s));
    run_log(s->run, "  it loses its disk again, during the rebuilding");
    return run_ask(s->run, s->node, ORDER_LOSE_DISK, 0, NULL, 0) ?: 1;
}

/* As many disks may go at once as there are replicas. */
static int lose_disks(struct strike *s, const char *when)
{
    struct run *run = s->run;
    int count = 1 + choose(s, run->setup->hosts.replicas);
    STEP(await_moment(s));
    for (int i = 0; i < count; i++) {
        int node = (s->node + i) % run->count;
        run_log(run, "%s: node-%d is killed%s, and loses its disk", s->name, node, when);
        STEP(kill_now(run, node));
        TRY(run_ask(run, node, ORDER_LOSE_DISK, 0, NULL, 0));
    }
    STEP(maybe_lose_again(s));
    STEP(await_recovery(s, "fault", NOBODY));
    return run->was_degraded ? 1 : error_set(EPROTO, "the job did not say that it had lost copies");
}

int strike_lose_disk(struct strike *s)
{
    STEP(lose_disks(s, ""));
    s->node = choose_other(s);
    s->commits = s->run->commits + choose(s, 2);
    STEP(lose_disks(s, " next"));
    s->effect->fired = true;
    return 0;
}
