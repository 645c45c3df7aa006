/* Faults in which a node lives on, but is not heard. */
#include <signal.h>

#include "base/clock.h"
#include "tools/drill/kinds.h"

static int freeze(struct strike *s)
{
    STEP(await_moment(s));
    run_log(s->run, "%s: node-%d is frozen", s->name, s->node);
    return send_signal(s->run, s->node, SIGSTOP) ?: 1;
}

int thaw(struct strike *s)
{
    run_log(s->run, "  node-%d is thawed", s->node);
    return send_signal(s->run, s->node, SIGCONT);
}

int strike_pause(struct strike *s)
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

static int await_rollback(struct run *run)
{
    while (!run->rollbacks && !is_ending(run))
        TRY(run_wait(run, NEVER));
    return 0;
}

int strike_freeze(struct strike *s)
{
    struct run *run = s->run;
    STEP(freeze(s));
    run->rollbacks = 0;
    TRY(await_rollback(run));
    TRY(thaw(s));
    return run->rollbacks ? recover(s, "fault") : 0;
}

static void log_partition(struct strike *s, const struct partition *partition, int other)
{
    char name[32] = "all others";
    if (other != CUT_ANYONE)
        snprintf(name, sizeof name, "node-%d", other);
    if (partition->count > 1)
        run_log(s->run, "%s: packets between node-%d and %s are dropped", s->name, s->node, name);
    else if (partition->cuts[0].from == s->node)
        run_log(s->run, "%s: packets from node-%d to %s are dropped", s->name, s->node, name);
    else
        run_log(s->run, "%s: packets from %s to node-%d are dropped", s->name, name, s->node);
}

int partition_make(struct strike *s, struct partition *partition, bool from_all)
{
    struct run *run = s->run;
    int other = from_all || choose(s, 2) ? CUT_ANYONE : choose_other(s);
    int first = choose(s, 2);
    partition->count = 1 + choose(s, 2);
    partition->cuts[first] = (struct cut){ s->node, other };
    partition->cuts[!first] = (struct cut){ other, s->node };
    STEP(await_moment(s));
    log_partition(s, partition, other);
    run->rollbacks = 0;
    for (int i = 0; i < partition->count; i++)
        TRY(run_ask(run, run_site(run), ORDER_CUT_OFF, 0, &partition->cuts[i], sizeof(struct cut)));
    return 1;
}

int partition_heal(struct strike *s, const struct partition *partition)
{
    struct run *run = s->run;
    run_log(run, "  the network heals");
    for (int i = 0; i < partition->count; i++)
        TRY(run_ask(run, run_site(run), ORDER_HEAL, 0, &partition->cuts[i], sizeof(struct cut)));
    return 0;
}

int strike_partition(struct strike *s)
{
    struct run *run = s->run;
    struct partition partition;
    STEP(partition_make(s, &partition, false));
    TRY(await_rollback(run));
    /* So that their attempts to join again meet the cut too. */
    TRY(await_time(run, run->setup->hosts.heartbeat_timeout / 4 * choose(s, 8)));
    s->at = clock_now();
    watch_early(s);
    TRY(partition_heal(s, &partition));
    return run->rollbacks ? recover(s, "repair") : 0;
}
