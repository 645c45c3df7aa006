/*
 * One node's share of the job's stored state, for one incarnation: its folder, together with the
 * copies that it keeps for others and they for it.
 *
 *     replicas_restore, replicas_rebuild, then any number of replicas_prepare
 *
 * Invariant: every snapshot is prepared on all holders of every shard. So the first one after a
 * loss waits for the rebuilding, and the workers do not.
 *
 * The coordinator makes these calls. The archive is for any thread.
 */
#pragma once

#include "recovery/lender.h"
#include "recovery/loans.h"
#include "recovery/shipping.h"
#include "recovery/store.h"
#include "recovery/writer.h"

struct replicas_config {
    struct store *store;
    const struct mesh *mesh;
    const struct roster *roster;
    const struct roster *present; /* all nodes of the mesh: those of the roster, then any leaving */
    int self;
    size_t ring_bytes; /* 0 for the usual */
    struct waker *coordinator;
};

/* For each peer: pages, requests and answers, in both directions. */
enum { REPLICA_CHANNELS_MAX = 6 * MESH_NODES_MAX };

struct replicas {
    struct replicas_config config;
    struct channel_spec specs[REPLICA_CHANNELS_MAX]; /* for mesh_start() */
    size_t spec_count;

    struct moves moves;
    struct shards borrowed;
    struct archive archive; /* of all that this node needs, whether here or not */
    struct directory owned; /* the spaces of that, for their sizes */

    struct shipping shipping;
    struct copier copier;
    struct lender lender;
    struct loans loans;
};

struct replicas *replicas_open(const struct replicas_config *config);
/* Before the workers are stopped and the mesh is closed. These two take NULL. */
void replicas_halt(struct replicas *replicas);
/* Once no space of the archive is in use. */
void replicas_close(struct replicas *replicas);

/*
 * Once the mesh has started: opens the chosen snapshot, which changes nothing on disk. Returns 1;
 * or 0 if some state is out of reach, and another node is about to say which.
 */
int replicas_restore(struct replicas *replicas, const struct choice *choice);

/* Sends and receives the copies that are lacking, if any are. */
int replicas_rebuild(struct replicas *replicas);

/* Makes durable the previous snapshot plus these pagers' frozen pages, and those of other nodes. */
int replicas_prepare(struct replicas *replicas, const struct commit_record *record,
                     struct pager *const *pagers, size_t pager_count);

/* Fails if a thread in the background has. */
int replicas_check(const struct replicas *replicas);
