/* Tells a job that meets a fault now and then from one that keeps failing at one place. */
#pragma once

#include "base/clock.h"
#include "engine/runtime/job.h"

enum { RETRIES_MAX = 10 };

/* Snapshots that take in no row are no progress, unless the job has idled this long unharmed. */
#define RETRIES_FORGOTTEN_AFTER (60 * NS_PER_SECOND)

struct retries {
    int count;
    uint64_t snapshots, rows; /* the place: what this run had committed */
    int64_t at;
};

/* Counts a failure of the node with this outcome. Returns whether to give up. */
static inline bool retries_exhausted(struct retries *retries, const struct outcome *outcome)
{
    uint64_t snapshots = outcome->last.id.number - outcome->first.id.number;
    uint64_t rows = outcome_total(outcome, TOTAL_ROWS_IN);
    int64_t now = clock_now();
    bool same_place = snapshots == retries->snapshots ||
                      (rows == retries->rows && now - retries->at < RETRIES_FORGOTTEN_AFTER);
    *retries = (struct retries){ same_place ? retries->count + 1 : 1, snapshots, rows, now };
    return retries->count >= RETRIES_MAX;
}
