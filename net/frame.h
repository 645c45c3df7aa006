/*
 * The format of the ring protocol. A frame is one write. Its immediate holds, from the top bit
 * down, 3 bits of kind, 7 bits that count the receive slots it gives back, and 22 bits of lane
 * number.
 *
 * An area is a mailbox for each slot, and then the rings in the order of their specs. Data goes to
 * its lane's ring. Every other frame that has a body takes the next mailbox in turn.
 */
#pragma once

#include <stdint.h>

#include "net/mail.h"
#include "net/provider.h"

enum frame_kind {
    FRAME_DATA,    /* the next bytes of a lane */
    FRAME_BEAT,    /* nothing: a heartbeat, or only to give slots back */
    FRAME_CREDITS, /* an array of struct credit */
    FRAME_MESSAGE, /* a control message */
    FRAME_NOTICED, /* nothing: the sender's coordinator has reached the end of an ending mesh */
    FRAME_GOODBYE, /* struct farewell; the last frame, which the receiver answers by hanging up */
};

enum {
    LANE_BITS = 22,
    SLOT_BITS = 7,
    LANES_MAX = 1 << LANE_BITS,
    RING_BYTES_MAX = 1 << 30,
    MAILBOX_BYTES = MESH_MESSAGE_MAX,
    MAILBOXES_BYTES = ENDPOINT_SLOTS * MAILBOX_BYTES,
};

/* The receiver has consumed this many more bytes of a lane. */
struct credit {
    uint32_t lane, bytes;
};

/* Why a mesh ended. It is passed on, so that every node names the same cause. */
struct farewell {
    uint64_t failed; /* 0 if a node left in good order */
    char reason[REASON_MAX];
};

_Static_assert(ENDPOINT_SLOTS < 1 << SLOT_BITS, "one frame can give back every slot");
_Static_assert(sizeof(struct farewell) <= MAILBOX_BYTES, "a farewell is one frame");

static inline uint32_t frame_immediate(enum frame_kind kind, uint32_t slots, uint32_t lane)
{
    return ((uint32_t)kind << SLOT_BITS | slots) << LANE_BITS | lane;
}

static inline uint32_t frame_kind(uint32_t immediate)
{
    return immediate >> (SLOT_BITS + LANE_BITS);
}

static inline uint32_t frame_slots(uint32_t immediate)
{
    return immediate >> LANE_BITS & ((1 << SLOT_BITS) - 1);
}

static inline uint32_t frame_lane(uint32_t immediate)
{
    return immediate & (LANES_MAX - 1);
}

/* Where the mailbox frame with this serial number lies. */
static inline size_t mailbox_offset(uint64_t serial)
{
    return serial % ENDPOINT_SLOTS * MAILBOX_BYTES;
}
