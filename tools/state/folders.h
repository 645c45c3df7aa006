/* What can be told of a state folder from its names and locks alone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/files.h"
#include "base/nodes.h"
#include "net/mesh.h"
#include "recovery/catalog.h"
#include "recovery/folder.h"

struct nodes_text {
    char text[8 + 4 * MESH_NODES_MAX];
};

/* Such as "node 1" or "nodes 0, 2". */
struct nodes_text nodes_text(uint64_t nodes);

/* The N of the name "node-N"; or -1. */
int node_of_name(const char *name);

/* These return 1, 0 or an error. */
int folder_has(const char *folder, const char *name);
/* Whether it has a catalog or pages of its own. */
int folder_is_a_node(const char *folder);
int folder_is_half_imported(const char *folder);
