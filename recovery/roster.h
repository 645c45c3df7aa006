/* The nodes among which a job's state is divided. Every ledger of a snapshot has a copy. */
#pragma once

#include "recovery/shards.h"
#include "state/space.h"

enum { NODE_NAME_BYTES = 64 };

/* Stored format. */
struct roster_node {
    char name[NODE_NAME_BYTES];
    uint64_t writer; /* of its state folder */
};

/* Stored format, up to the last node. */
struct roster {
    uint32_t count, replicas;
    struct roster_node nodes[LEDGERS_MAX];
};

/* Stored format: the owner 0 stands for the job as a whole, and these are its spaces. */
enum { PART_MANIFEST, PART_ROSTER };

void roster_add(struct roster *roster, const char *name, uint64_t writer);

/* These give the node's number, or -1. */
int roster_find(const struct roster *roster, const char *name);
int roster_find_writer(const struct roster *roster, uint64_t writer);

/* Of the names, and of the writers, in their order. Never 0. */
uint64_t roster_hash(const struct roster *roster);
uint64_t roster_hash_writers(const struct roster *roster);

void roster_store(const struct roster *roster, struct space *to);

/* From the first ledger among `shards`. If there is none, it has no nodes. */
int roster_load(struct roster *roster, struct archive *archive, const struct shards *shards);
