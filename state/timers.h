/*
 * Timers in order of time, as a binary heap in one space. A blank space has none.
 *
 * Stored format: the count in the place of timer 0, then the timers.
 */
#pragma once

#include "state/space.h"

#define TIMER_NONE INT64_MAX

struct timer {
    int64_t time;
    uint64_t what; /* the user's: usually the address of a row */
};

void timers_add(struct space *timers, struct timer timer);

/* The earliest time, or TIMER_NONE. */
int64_t timers_next(struct space *timers);

/* Removes the earliest timer, of which there must be one. */
struct timer timers_take(struct space *timers);
