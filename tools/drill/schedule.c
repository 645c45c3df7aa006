#include "tools/drill/schedule.h"

#include "base/hash.h"

enum { SCHEDULE_LEAST = 2, COMMITS_BETWEEN_MAX = 3, SPARE_SNAPSHOTS = 3 };

static bool is_possible(const struct setup *setup, int kind)
{
    return setup->hosts.count > 1 || !fault_kinds[kind].needs_peers;
}

int schedule_check(const struct setup *setup)
{
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        if (setup->options.faults >> kind & 1 && !is_possible(setup, kind))
            return error_set(EINVAL, "the fault '%s' needs two nodes or more",
                             fault_kinds[kind].name);
    return 0;
}

struct schedule schedule_draw(const struct setup *setup, int64_t seed)
{
    int kinds[FAULT_KINDS] = { 0 };
    uint64_t kind_count = 0, random = hash_finish((uint64_t)seed);
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        if (setup->options.faults ? setup->options.faults >> kind & 1 : is_possible(setup, kind))
            kinds[kind_count++] = kind;

    struct schedule schedule = {
        .count = SCHEDULE_LEAST + (int)random_below(&random, SCHEDULE_MAX - SCHEDULE_LEAST + 1)
    };
    for (int i = 0; i < schedule.count; i++) {
        struct fault *fault = &schedule.faults[i];
        fault->kind = kinds[random_below(&random, kind_count)];
        fault->node = (int)random_below(&random, (uint64_t)setup->hosts.count);
        fault->commits = 1 + (int)random_below(&random, COMMITS_BETWEEN_MAX);
        fault->random = random_next(&random);
    }
    /* So that a few seeds in a row have every kind between them. */
    schedule.faults[random_below(&random, (uint64_t)schedule.count)].kind =
        kinds[(uint64_t)seed % MAX(kind_count, 1)];
    return schedule;
}

int schedule_snapshots(const struct schedule *schedule)
{
    int snapshots = SPARE_SNAPSHOTS;
    for (int i = 0; i < schedule->count; i++)
        snapshots += schedule->faults[i].commits + fault_kinds[schedule->faults[i].kind].snapshots;
    return snapshots;
}
