/*
 * One sender's end of an edge. Frames that a channel has no credit for wait in a backlog, so adding
 * never blocks, and one full channel does not hold a barrier back from the others.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "net/channel.h"

/* One worker's channels on an edge, in order of the worker at the other end. */
struct lanes {
    struct channel **channels;
    int count;
    size_t channel_bytes;
};

struct outbox {
    struct outbox_lane *lanes;
    int lane_count;
    size_t backlog, backlog_max; /* bytes, of all lanes */
};

int outbox_open(struct outbox *outbox, const struct lanes *lanes);
void outbox_close(struct outbox *outbox);

/* Room for `length` more bytes of data to a receiver, which get there in one frame; or NULL. */
void *outbox_add(struct outbox *outbox, int receiver, size_t length);

/* These go to every receiver. */
int outbox_watermark(struct outbox *outbox, int64_t watermark);
int outbox_barrier(struct outbox *outbox);

/* Sends what there is credit for. Returns whether the backlog has room for more. */
bool outbox_pump(struct outbox *outbox);
