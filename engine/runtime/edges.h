/*
 * The channels between pipelines. An aggregation's edge joins every worker to every other; a
 * printer's joins them all to the first.
 */
#pragma once

#include "engine/runtime/job.h"
#include "engine/runtime/topology.h"
#include "engine/runtime/worker.h"
#include "recovery/replicas.h"

struct edges {
    struct arena arena;
    int local_workers;
    struct lanes *out, *in; /* by pipeline, then by this node's worker */
};

/* Makes the channels, and starts the mesh with those of `replicas`, if any, as well. */
int edges_open(struct edges *edges, const struct job *job, const struct topology *topology,
               struct worker *workers, struct mesh *mesh, struct replicas *replicas);
void edges_close(struct edges *edges);

/* A worker's ends of the edge that leaves a pipeline. */
static inline struct lanes *edges_out(const struct edges *edges, int pipeline, int worker)
{
    return &edges->out[pipeline * edges->local_workers + worker];
}

static inline struct lanes *edges_in(const struct edges *edges, int pipeline, int worker)
{
    return &edges->in[pipeline * edges->local_workers + worker];
}
