/* The nodes of a job, and the file that lists them: docs/cluster.md. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "net/mesh.h"

struct cluster {
    struct mesh_node nodes[MESH_NODES_MAX];
    int count;
    struct buffer secret;
    int64_t silence_limit;
    struct arena arena;
};

/* A cluster of one node. */
void cluster_open(struct cluster *cluster);
void cluster_close(struct cluster *cluster);

/* Replaces the nodes with those of a file. A mistake in it is EINVAL. */
int cluster_read(struct cluster *cluster, const char *path);

/* The number of the node called `name`; for NULL, of the one called as this host is. */
int cluster_find(const struct cluster *cluster, const char *name);
