/* The faults that a seed stands for. */
#pragma once

#include "tools/drill/faults.h"

enum { SCHEDULE_MAX = 4 };

struct schedule {
    int count;
    struct fault faults[SCHEDULE_MAX];
};

/* Fails if a fault that was asked for cannot be had with these nodes. */
int schedule_check(const struct setup *setup);

/* It is the same for the same seed, number of nodes and choice of faults. */
struct schedule schedule_draw(const struct setup *setup, int64_t seed);

/* How many snapshots the input must last for. */
int schedule_snapshots(const struct schedule *schedule);
