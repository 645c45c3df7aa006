/* The undisturbed run, and the drill of one seed against it. */
#pragma once

#include "tools/drill/rows.h"
#include "tools/drill/schedule.h"

struct answer {
    const struct plan *plan;
    struct rows *sinks;
    int64_t rows_in, time;
};

/* Makes the undisturbed run. Set the plan before, and free the answer even if this fails. */
int answer_find(struct answer *answer, const struct setup *setup);
void answer_free(struct answer *answer);

/* A drill is incomplete if its rows were right, but a fault never fired. */
enum verdict { VERDICT_FAILED, VERDICT_INCOMPLETE, VERDICT_PASSED, VERDICT_INTERRUPTED, VERDICTS };

/* It holds no pointer, so it can outlive the process that ran it. */
struct trial {
    int64_t seed;
    enum verdict verdict;
    int effect_count;
    struct effect effects[SCHEDULE_MAX];
};

void trial_run(struct trial *trial, const struct setup *setup, const struct answer *answer,
               FILE *timeline);
