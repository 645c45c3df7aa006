/* The workers of a cluster, numbered across its nodes, and the key groups that each owns. */
#pragma once

#include "engine/ops/key.h"
#include "net/mesh.h"

enum { WORKERS_MAX = 1024 };

struct topology {
    int node_count, self;
    int first_worker[MESH_NODES_MAX + 1]; /* of each node; the last is the total */
};

static inline int topology_workers(const struct topology *topology)
{
    return topology->first_worker[topology->node_count];
}

static inline int topology_node_of(const struct topology *topology, int worker)
{
    int node = 0;
    while (worker >= topology->first_worker[node + 1])
        node++;
    return node;
}

/* A group's node does not depend on the worker counts, so those may change at a restart. */
static inline int topology_owner(const struct topology *topology, int group)
{
    int node = group % topology->node_count;
    int first = topology->first_worker[node];
    return first + group / topology->node_count % (topology->first_worker[node + 1] - first);
}
