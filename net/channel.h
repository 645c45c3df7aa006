/*
 * A channel is an ordered stream of bytes from one thread to one other, on this node or another.
 * It is a ring in the receiver's memory, and the ring's free space is the sender's credit: a full
 * channel stops its own sender and nobody else.
 *
 * Every length is a multiple of CHANNEL_ALIGN, and so is every address. No call blocks. Producing
 * wakes the receiver and consuming wakes the sender.
 */
#pragma once

#include <stddef.h>

enum { CHANNEL_ALIGN = 8, CHANNEL_BYTES_MIN = 64 };

struct channel;

/* The sender's thread: how many bytes in a row may be written at `*at`, and how many it wrote. */
size_t channel_writable(struct channel *channel, void **at);
void channel_produce(struct channel *channel, size_t bytes);

/* The receiver's thread: how many bytes in a row wait at `*at`, and how many it is done with. */
size_t channel_readable(struct channel *channel, const void **at);
void channel_consume(struct channel *channel, size_t bytes);
