/*
 * The inside of a channel: a ring with one producer and one consumer.
 *
 * Invariant: consumed <= produced <= consumed + bytes. Each count has one writer, and only grows.
 * Where a channel crosses nodes, each node has a ring, and the mesh thread is one of its ends.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/waker.h"
#include "net/channel.h"

/* The channels that have news for the mesh thread, so that it never looks at an idle one. */
struct agenda {
    struct waker waker; /* the mesh thread's */
    _Atomic(struct channel *) top;
};

/* How to reach one end: a thread by its waker, or the mesh thread by its agenda. */
struct channel_end {
    struct waker *waker;
    struct agenda *agenda;
};

/* The padding keeps what each thread writes on a cache line of its own. */
struct channel {
    char *ring;
    size_t bytes;
    struct channel_end sender, receiver;

    _Alignas(64) _Atomic uint64_t produced;
    _Alignas(64) _Atomic uint64_t consumed;

    _Alignas(64) atomic_bool listed; /* whoever sets this owns `next` until it is pushed */
    struct channel *next;
};

/* How many of `bytes` bytes from stream position `position` lie in a row. */
size_t ring_span(const struct channel *channel, uint64_t position, uint64_t bytes);

/* The mesh thread: calls `visit` on each listed channel. News after that lists it again. */
void agenda_visit(struct agenda *agenda, void (*visit)(struct channel *channel));
