/*
 * A node as a member of its cluster. It runs one incarnation after another: when another node is
 * lost, it rolls back to the last snapshot in place, and waits for that node to return.
 */
#pragma once

#include "base/files.h"
#include "engine/runtime/job.h"
#include "recovery/store.h"

struct membership {
    struct waker waker; /* the coordinator's */
    const struct job *job;
    int self;
    struct listener *listener; /* NULL for one node */
    struct outcome *outcome;
    struct store *store; /* or NULL */
    struct path folder;  /* its */
    struct notices notices;
    bool has_ended; /* it has published the last snapshot of the run */
};

/* Runs the job as node `self`, on the calling thread and those it starts, to its end or a stop. */
int member_run(const struct job *job, int self, struct listener *listener, struct outcome *outcome);

/* Where a node keeps its state. */
int member_folder(struct path *path, const char *state, int self);

/* incarnation.c. Fails with ECONNRESET when a node is lost, and as mesh_join() does. */
int incarnation_run(struct membership *member, int64_t join_deadline);
