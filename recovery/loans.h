/*
 * The spaces that a node needs and its folder lacks. A page that is touched is fetched from a node
 * that has it, so the job runs at once. Meanwhile the rebuilding brings all the rest.
 *
 * Invariants:
 * 1. A page's slot is set once, by the rebuilding, except that the owner may set it to LINK_TAKEN.
 * 2. Once all has been delivered, a page that is not in its slot was never written.
 */
#pragma once

#include <pthread.h>

#include "recovery/image.h"
#include "recovery/moves.h"
#include "recovery/porter.h"

/* The way to one peer's lender. Any thread may use it, under the lock. */
struct hotline {
    pthread_mutex_t lock;
    struct porter porter;
    struct channel *requests, *answers;
};

struct loan;

/* Zeroed, it can be closed. */
struct loans {
    uint64_t peers; /* a set of nodes */
    struct hotline lines[MESH_NODES_MAX];
    struct directory directory; /* of what is borrowed; its trees mean nothing here */
    struct loan *list;          /* one for each entry */
    struct frames frames;
    atomic_bool delivered;
};

/* The caller then sets each peer's channels. */
int loans_open(struct loans *loans, const struct mesh *mesh, uint64_t peers);
/* Makes every fetch fail, so that the workers can be stopped. */
void loans_cancel(struct loans *loans);
/* No space of it may be in use. */
void loans_close(struct loans *loans);

/* Finds out which spaces there are in the shards that `self` has to borrow. */
int loans_arrange(struct loans *loans, const struct moves *moves, int self);

/* Or NULL. */
struct stored_space *loans_find(struct loans *loans, struct space_name name);

/* For the rebuilding: keeps the page if it is borrowed, and nobody has fetched it. */
int loans_deliver(struct loans *loans, struct space_name name, uint32_t page, const char *bytes);
