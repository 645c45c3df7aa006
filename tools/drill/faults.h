/* The kinds of fault, and carrying one out. */
#pragma once

#include "tools/drill/run.h"

enum { FAULT_KINDS = 17 };

struct fault {
    int kind, node;
    int commits;     /* that it lets pass first */
    bool is_last;    /* it may leave the job on other nodes than the usual */
    uint64_t random; /* decides all else about it */
};

/* From a fault or a repair until the first row, the next commit, and having all copies again. */
enum wait { WAIT_FIRST_ROW, WAIT_COMMIT, WAIT_COPIES, WAITS };

/* What came of a fault. */
struct effect {
    int kind;
    bool fired;
    bool stopped_job;     /* with an error that named the file */
    int64_t waits[WAITS]; /* the longest of each; 0 if it does not apply */
};

struct strike;

struct fault_kind {
    const char *name, *help;
    int (*strike)(struct strike *strike);
    int snapshots;  /* that the job gets through meanwhile */
    unsigned needs; /* of enum need */
};

extern const struct fault_kind fault_kinds[FAULT_KINDS];

/* Waits for the fault's moment, strikes, and sees the job through its recovery. */
int fault_strike(struct run *run, const struct fault *fault, struct effect *effect);
