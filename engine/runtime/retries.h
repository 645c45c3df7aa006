/* Tells a job that meets a fault now and then from one that keeps failing at one place. */
#pragma once

#include "base/clock.h"
#include "engine/runtime/job.h"

enum { RETRIES_MAX = 10 };

/* Snapshots that take in no row are no progress, unless the job has idled this long unharmed. */
#define RETRIES_FORGOTTEN_AFTER (60 * NS_PER_SECOND)

struct retries {
    int count;
    uint64_t snapshot, rows; /* the place */
    int64_t at;
};

/* Counts a failure that came after `newest` was committed. Returns whether to give up. */
static inline bool retries_exhausted(struct retries *retries, const struct commit_record *newest,
                                     int64_t now)
{
    uint64_t rows = newest->totals[TOTAL_ROWS_IN];
    bool same_place = newest->id.number == retries->snapshot ||
                      (rows == retries->rows && now - retries->at < RETRIES_FORGOTTEN_AFTER);
    *retries =
        (struct retries){ same_place ? retries->count + 1 : 1, newest->id.number, rows, now };
    return retries->count >= RETRIES_MAX;
}
