/*
 * The commit protocol, for one incarnation. Node 0 leads; every node, node 0 too, follows.
 *
 *     each node                          the leader, once it has heard from all
 *     opens the snapshot, WILLING ->     SETTLE
 *     persists the choice, READY ->      RUN
 *                                        CUT: on a timer, after STOP from any, or DRAINED from all
 *     writes its part, PREPARED  ->      persists the commit record, COMMIT
 *     records it, PUBLISHED      ->      the next CUT; or END after the last snapshot
 *
 * Invariants:
 * 1. Commit is recorded, never inferred. Nothing is published or freed before the record is
 *    durable.
 * 2. One snapshot is in flight at a time.
 * 3. A restart hears from every node and takes the newest record. Every node has that snapshot,
 *    as committed or as prepared, and has persisted the choice before any node runs.
 * 4. No node persists the choice until all are willing, so a run that one refuses changes nothing.
 *
 * Without a store the same rounds end a job, and nothing is written. One thread makes these calls.
 */
#pragma once

#include "net/mesh.h"
#include "recovery/store.h"

/* What a node tells the others as it joins. */
struct commit_greeting {
    struct commit_record newest;
    uint64_t folder_id; /* 0 without a store */
    uint64_t back_to;   /* the snapshot that the user wants to start from, or 0 */
    uint64_t has_run;   /* this is a rollback, so what was wanted at the start is done */
};

/* What the protocol asks of the node next. */
enum commit_order {
    ORDER_NONE,
    ORDER_SETTLE,  /* the choice is durable: tidy the output, then call commit_ready() */
    ORDER_RUN,     /* start processing */
    ORDER_CUT,     /* send barriers for `record`, and then call commit_prepared() */
    ORDER_PUBLISH, /* `record` is committed: publish its output, then call commit_published() */
    ORDER_END,     /* every node has published the last snapshot */
};

struct commit {
    struct mesh *mesh;
    struct store *store; /* or NULL */
    int node_count, self;
    int64_t interval; /* between the starts of snapshots, or NEVER */
    uint64_t job;     /* a hash of what it computes */

    struct commit_record newest; /* committed */
    uint64_t gone_back_from;     /* the number of a later one that is given up, or 0 */
    struct commit_record record; /* in flight, or the last that was */
    bool failed_elsewhere;       /* the latest error is another node's */

    struct {
        int answers, drained;
        bool idle, stopping;
        uint64_t inputs;
        int64_t next_cut;
        struct commit_record record;
    } leader;
};

struct commit_greeting commit_greeting(const struct store *store);

/* Chooses `newest` from every node's greeting, and opens it. Set the first six fields. */
int commit_choose(struct commit *commit, const struct commit_greeting *greetings);

/* `inputs` is a hash of the partitions that this node sees, which all nodes must see alike. */
int commit_willing(struct commit *commit, uint64_t inputs);
int commit_ready(struct commit *commit);

/* An order, or an error: ECONNRESET if the mesh is broken. Does not block. */
int commit_next(struct commit *commit);

/* When to call commit_next() even if no message comes. */
int64_t commit_deadline(const struct commit *commit);

int commit_prepared(struct commit *commit, const uint64_t totals[RECORD_TOTALS]);
int commit_published(struct commit *commit);

/* This node's input is at its end. Call it once. */
int commit_drained(struct commit *commit);
/* Asks for a last snapshot. */
int commit_stop(struct commit *commit);
/* Makes every other node fail with this error too. */
void commit_fail(struct commit *commit, const struct error *error);
