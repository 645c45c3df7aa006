/* The faults that a seed stands for. */
#pragma once

#include "tools/drill/faults.h"

enum { SCHEDULE_MAX = 4 };

struct schedule {
    int count;
    unsigned needs; /* of all its faults */
    struct fault faults[SCHEDULE_MAX];
};

/* It is the same for the same seed, number of nodes and kinds in use. */
struct schedule schedule_draw(const struct setup *setup, int64_t seed);

/* How many snapshots the input must last for. */
int schedule_snapshots(const struct schedule *schedule);
