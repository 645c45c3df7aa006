/*
 * Which node owns each shard, and which hold it on disk: the owner and `replicas` more.
 *
 * It follows from the roster alone. Each shard ranks the nodes by a hash of their names, and takes
 * the first that do not have their share yet. So the load is even, each node's replicas are spread
 * over all the others, and when a node goes, most of its shards pass to a node that holds them.
 *
 * A restart asks the nodes what they really have, so a release may place shards differently.
 */
#pragma once

#include "recovery/roster.h"

struct placement {
    uint8_t owner[SHARDS];
    uint64_t holders[SHARDS]; /* sets of nodes; empty for the ledger of a node that is not there */
};

void placement_make(struct placement *placement, const struct roster *roster);

struct shards placement_held(const struct placement *placement, int node);
struct shards placement_owned(const struct placement *placement, int node);
