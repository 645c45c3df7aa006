/*
 * A link is the ring protocol on one connection, over any provider. A lane is a channel on a link.
 * The coordinator opens and closes a link; while the mesh thread runs, all else is that thread's.
 *
 * Bytes. An outbound lane's ring mirrors the receiver's, and the mesh thread is its consumer:
 *     consumed = min(completed, credited),  and both <= posted <= produced.
 * The mesh thread produces an inbound lane's bytes as they arrive, and credits all that is
 * consumed: credited <= consumed <= produced <= credited + ring size.
 *
 * Slots. Each frame uses one of the peer's receive slots, and gives back all that we owe. The
 * peer's mesh thread frees a slot without waiting for any consumer, so a full channel holds none.
 * 1. Data leaves a reserve of slots, so control frames never queue behind it.
 * 2. A node that owes a quarter of the slots sends a frame just to give them back.
 * 3. The last slot is only for a frame that gives some back, so both sides never run out.
 */
#pragma once

#include "net/frame.h"
#include "net/ring.h"

struct lane {
    struct channel channel;
    struct link *link;
    struct lane *next; /* in the link's queue */
    bool queued;
    uint64_t offset; /* of its ring in the area */
    uint64_t numa_bit;
    uint64_t posted, completed, credited;
};

/* The lanes of one direction. */
struct lanes {
    struct lane *all;
    uint32_t count;
    size_t area_bytes;
    uint64_t digest;           /* of their sizes, to compare with the peer's */
    struct lane *first, *last; /* a queue of those with data to send, or credit to give */
};

/* A write that has not completed. */
struct flight {
    struct lane *lane; /* or NULL */
    uint32_t bytes;
};

struct link {
    int node;
    struct endpoint *endpoint;
    struct lanes outbound, inbound;
    struct letters outbox, inbox;

    uint32_t slots, owed;
    uint64_t posted, completed; /* writes */
    uint64_t mailboxes_sent, mailboxes_taken;
    struct flight flights[ENDPOINT_SLOTS];
    struct write batch[ENDPOINT_SLOTS];
    int batched;

    /* Set by the caller, to have something sent. */
    bool beat_due;
    enum stance stance;
    const struct farewell *farewell; /* to go with STANCE_CLOSING */

    /* For the caller to read. */
    bool heard; /* the caller clears it */
    enum stance told, peer_stance;
    struct farewell peer_farewell;
    uint64_t bytes_sent; /* of data and messages; the caller clears it */
};

/* Makes a lane for each spec between `self` and `node`, and sets those specs' channels. */
int link_open(struct link *link, int self, int node, struct agenda *agenda,
              struct channel_spec *specs, size_t count);

/* Opens the link's endpoint. `model` gives the caller's fields, apart from the sizes. */
int link_open_endpoint(struct link *link, const struct endpoint *model, struct offer *offer);

/* Puts the rings in the areas of an endpoint that has connected. */
void link_place_rings(struct link *link);

/* Takes a zeroed link too. */
void link_close(struct link *link);

/* For agenda_visit(). */
void link_attend(struct channel *channel);

/* These return 1 if they did anything, else 0. After an error the link is of no more use. */
int link_receive(struct link *link);
int link_send(struct link *link);
