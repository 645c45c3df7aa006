/* The kinds of fault, and carrying one out. */
#pragma once

#include "tools/drill/run.h"

enum { FAULT_KINDS = 10 };

struct fault {
    int kind, node;
    int commits;     /* that it lets pass first */
    uint64_t random; /* decides all else about it */
};

/* What came of a fault. */
struct effect {
    int kind;
    bool fired;
    bool stopped_job;          /* with an error that named the file */
    int64_t first_row, commit; /* how long each took to come again; 0 if that does not apply */
};

struct strike;

struct fault_kind {
    const char *name, *help;
    int (*strike)(struct strike *strike);
    int snapshots;       /* that the job gets through meanwhile */
    bool needs_peers;    /* it means nothing to one node */
    bool needs_own_disk; /* see scratch_own_disk() */
};

extern const struct fault_kind fault_kinds[FAULT_KINDS];

/* Waits for the fault's moment, strikes, and sees the job through its recovery. */
int fault_strike(struct run *run, const struct fault *fault, struct effect *effect);
