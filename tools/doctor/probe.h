/* Measures the link between each two nodes of a mesh, one pair at a time. Every node takes part. */
#pragma once

#include "net/mesh.h"

struct figures {
    int64_t round_trip; /* the median, in ns */
    int64_t out, back;  /* bytes a second: from the earlier node of the list, and to it */
};

/* Of the nodes a and b, where a < b. */
struct link_table {
    struct figures of[MESH_NODES_MAX][MESH_NODES_MAX];
};

/* Starts a mesh that has joined under `config`, and fills a zeroed table with all links. */
int probe_links(struct mesh *mesh, const struct mesh_config *config, struct link_table *table);
