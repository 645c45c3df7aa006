/*
 * One node's part of a running job, for one incarnation: its workers with their stages, and the
 * sources and sinks that they share. A rollback closes it and builds another. The coordinator's
 * thread makes these calls.
 */
#pragma once

#include "engine/io/file_sink.h"
#include "engine/io/source.h"
#include "engine/runtime/edges.h"
#include "recovery/store.h"

/* A zeroed graph can be closed. */
struct graph {
    const struct job *job;
    struct topology topology;
    struct waker *coordinator;
    const struct notices *notices;
    bool *has_printed;

    struct worker *workers;
    int worker_count; /* that have been opened */
    struct edges edges;
    struct source **sources;  /* by pipeline, or NULL */
    struct file_sink **sinks; /* the same */
    struct pager ledger;      /* the state of both */
    bool has_ledger;
    uint64_t cuts;
};

/* Set the first five fields. Opens the workers and their channels. */
int graph_connect(struct graph *graph, struct mesh *mesh);

/* Builds the stages on the restored snapshot. `store` may be NULL. */
int graph_restore(struct graph *graph, struct store *store, uint64_t incarnation);

int graph_start(struct graph *graph);
/* Stops the workers wherever they are. The mesh is closed after this, and before graph_close(). */
void graph_halt(struct graph *graph);
void graph_close(struct graph *graph);

/* Fails if a worker has. */
int graph_check(const struct graph *graph);
/* A hash of the partitions of all nodes. */
uint64_t graph_inputs(const struct graph *graph);
bool graph_is_drained(const struct graph *graph);
/* When a row was first processed, or 0. */
int64_t graph_first_row_at(const struct graph *graph);

/* A snapshot: cut, wait for the barriers to pass, prepare, and once it is committed publish. */
void graph_cut(struct graph *graph, bool last);
bool graph_barriers_passed(const struct graph *graph);
int graph_prepare(struct graph *graph, struct store *store, struct snapshot_id id);
struct row_counts graph_counts_at_cut(const struct graph *graph);
int graph_publish(struct graph *graph);

/* After graph_halt(), where no restart will: deletes the output that was not committed. */
void graph_discard(struct graph *graph);
