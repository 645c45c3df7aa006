/* The workers of a cluster, numbered across its nodes, and the key groups that each owns. */
#pragma once

#include "engine/ops/key.h"
#include "net/mesh.h"
#include "recovery/placement.h"

enum { WORKERS_MAX = 1024 };

_Static_assert((int)KEY_GROUPS == (int)KEYED_SHARDS, "a key group is a shard");

struct topology {
    int node_count, self;
    int first_worker[MESH_NODES_MAX + 1]; /* of each node; the last is the total */
    int owners[KEY_GROUPS];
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

static inline int topology_owner(const struct topology *topology, int group)
{
    return topology->owners[group];
}

/* A group's node does not depend on the worker counts, so nothing moves when those change. */
static inline void topology_deal(struct topology *topology, const struct placement *placement)
{
    int dealt[MESH_NODES_MAX] = { 0 };
    for (int group = 0; group < KEY_GROUPS; group++) {
        int node = placement->owner[group], first = topology->first_worker[node];
        topology->owners[group] =
            first + dealt[node]++ % (topology->first_worker[node + 1] - first);
    }
}
