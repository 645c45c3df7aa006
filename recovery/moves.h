/*
 * What must travel so that a chosen snapshot lies where the placement wants it. A lost disk, a
 * damaged page, another node list and another --replicas are all the same thing here.
 *
 * Ledgers never travel. If anything moves, each node reads the old ones and writes its own anew.
 */
#pragma once

#include "recovery/choice.h"
#include "recovery/placement.h"

/* The nodes of the choice that are not in the roster come last, and are leaving. */
struct moves {
    const struct choice *choice;
    struct placement placement;
    bool any;
    uint64_t lacking; /* the set of nodes that must be sent something */
    int scarce;       /* shards with fewer copies than there should be */
};

void moves_plan(struct moves *moves, const struct choice *choice, const struct roster *roster);

/* The node from which `node` gets a shard that it lacks. All that have it take their turns. */
int moves_source(const struct moves *moves, uint32_t shard, int node);

/* The set of nodes that `source` sends this shard to. */
uint64_t moves_targets(const struct moves *moves, uint32_t shard, int source);

/* The shards that `node` goes on with as it has them. */
struct shards moves_kept(const struct moves *moves, int node);

/* The shards that `node` must read from others if it is to start at once. */
struct shards moves_borrowed(const struct moves *moves, int node);

/* Fails with EINVAL if the snapshot is of format 1, and `node` is not as it was then. */
int moves_check_format(const struct choice *choice, const struct roster *roster, int node);

/*
 * If shards are missing, one node knows best why: this one. It fails with ERROR_OUT_OF_REACH, and
 * names the nodes that are needed, from the roster in its own `archive`.
 */
int moves_spokesman(const struct choice *choice);
int moves_refuse(const struct choice *choice, int self, struct archive *archive,
                 const struct roster *present);

#define ERROR_OUT_OF_REACH ENXIO
