#include "tools/drill/schedule.h"

#include "base/hash.h"

enum { SCHEDULE_LEAST = 2, COMMITS_BETWEEN_MAX = 3, SPARE_SNAPSHOTS = 3 };

struct schedule schedule_draw(const struct setup *setup, int64_t seed)
{
    int kinds[FAULT_KINDS] = { 0 };
    uint64_t kind_count = 0, random = hash_finish((uint64_t)seed);
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        if (setup->kinds >> kind & 1)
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
    schedule.faults[schedule.count - 1].is_last = true;
    for (int i = 0; i < schedule.count; i++)
        schedule.needs |= fault_kinds[schedule.faults[i].kind].needs;
    return schedule;
}

int schedule_snapshots(const struct schedule *schedule)
{
    int snapshots = SPARE_SNAPSHOTS;
    for (int i = 0; i < schedule->count; i++)
        snapshots += schedule->faults[i].commits + fault_kinds[schedule->faults[i].kind].snapshots;
    return snapshots;
}
