/*
 * Takes pages to the other nodes that hold their shards, and stores those that come in.
 *
 * It works in *rounds*, in which every node takes part: one for each snapshot, and one to rebuild
 * lost copies. A node stores what it is sent whenever it has to wait, so none can block another
 * for good. Pages have channels of their own, which take turns with the workers' on a connection.
 *
 * The coordinator makes these calls.
 */
#pragma once

#include "recovery/directory.h"
#include "recovery/porter.h"

/* What goes over the channel: a label, and unless it ends the round, a page. */
struct label {
    struct space_name space;
    uint32_t page;
    uint32_t is_last;
    uint64_t checksum;
};

struct parcel {
    struct label label;
    char page[PAGE_BYTES];
};

struct dock {
    struct channel *out, *in;
    struct parcel *arriving;
    size_t arrived; /* bytes of it */
};

/* Where a round puts what comes in. */
struct depot {
    struct pagefile *file;
    struct directory *directory;
    struct shards expected;
    int (*on_page)(void *context, const struct parcel *parcel); /* or NULL */
    void *context;
};

/* Zeroed, it can be closed. */
struct shipping {
    struct porter porter;
    uint64_t peers; /* a set of nodes */
    struct dock docks[MESH_NODES_MAX];
    struct parcel *memory;

    struct depot depot;
    uint64_t sending; /* the peers that have not ended the round */
    struct parcel *batch[PAGE_BATCH];
    size_t batched;
    struct buffer changes, refs; /* of the pages that are stored */
};

/* The caller then sets each peer's channels. */
int shipping_open(struct shipping *shipping, const struct mesh *mesh, uint64_t peers);
void shipping_close(struct shipping *shipping);

void shipping_begin(struct shipping *shipping, const struct depot *depot);
/* To a set of nodes, of which this one is ignored. */
int shipping_send(struct shipping *shipping, uint64_t to, const struct label *label,
                  const char *page);
/* Waits for all the others, and enters their pages in the directory. Nothing is synced. */
int shipping_end(struct shipping *shipping);
