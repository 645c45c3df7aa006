/* What all the drills came to. A zeroed summary is empty. */
#pragma once

#include "tools/drill/trial.h"

struct times {
    int64_t count, sum, worst;
};

struct summary {
    int64_t verdicts[VERDICTS];
    struct tally {
        int64_t passed, stopped_job; /* faults in drills that passed */
        int64_t unproven;            /* faults in the others */
        struct times waits[WAITS];
    } kinds[FAULT_KINDS];
    struct buffer bad_seeds;
};

void summary_add(struct summary *summary, const struct trial *trial);
void summary_print(struct summary *summary);
bool summary_is_good(const struct summary *summary);
void summary_free(struct summary *summary);
