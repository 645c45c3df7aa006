/* What the doctor says. Each warning and problem is followed by at least one fix. */
#pragma once

#include <stdio.h>

#include "base/files.h"

enum level {
    LEVEL_OK,
    LEVEL_WARNING, /* a job would run, but slower or less safely */
    LEVEL_PROBLEM, /* it would not */
    LEVEL_COUNT,
};

struct findings {
    FILE *to;
    int counts[LEVEL_COUNT];
};

void finding(struct findings *findings, enum level level, const char *topic, const char *format,
             ...) PRINTF_LIKE(4, 5);

/* A line for a shell. What cannot be a command goes in its comment. */
void fix(struct findings *findings, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints and counts a line that another doctor printed. */
void findings_relay(struct findings *findings, const char *line);

void findings_sum_up(const struct findings *findings);

/* A word as it must be written in a fix. */
struct path quoted(const char *word);

static inline const char *plural(long count)
{
    return count == 1 ? "" : "s";
}
