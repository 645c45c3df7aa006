#include "engine/runtime/inbox.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "engine/runtime/frame.h"
#include "engine/runtime/stage.h"

struct inbox_lane {
    struct channel *channel;
    struct buffer frame; /* a private copy, since a remote sender could still write to the ring */
    int64_t watermark;
    bool at_barrier;
};

int inbox_open(struct inbox *inbox, const struct lanes *lanes)
{
    *inbox = (struct inbox){ .watermark = WATERMARK_NONE };
    inbox->lanes = calloc((size_t)lanes->count, sizeof *inbox->lanes);
    if (!inbox->lanes)
        return error_no_memory();
    inbox->lane_count = lanes->count;
    for (int i = 0; i < lanes->count; i++)
        inbox->lanes[i] = (struct inbox_lane){ lanes->channels[i], .watermark = WATERMARK_NONE };
    return 0;
}

void inbox_close(struct inbox *inbox)
{
    for (int i = 0; i < inbox->lane_count; i++)
        buffer_free(&inbox->lanes[i].frame);
    free(inbox->lanes);
}

/* Returns whether the lane's frame has reached `length` bytes. */
static int fill(struct inbox_lane *lane, size_t length)
{
    while (lane->frame.length < length) {
        const void *at;
        size_t waiting = channel_readable(lane->channel, &at);
        if (!waiting)
            return false;
        size_t piece = MIN(waiting, length - lane->frame.length);
        buffer_append(&lane->frame, at, piece);
        TRY(buffer_check(&lane->frame));
        channel_consume(lane->channel, piece);
    }
    return true;
}

static int malformed(void)
{
    return error_set(EPROTO, "another node sent a malformed frame");
}

/* Returns whether a whole frame has come. */
static int receive(struct inbox_lane *lane)
{
    int whole = fill(lane, sizeof(struct frame));
    if (whole <= 0)
        return whole;
    const struct frame *frame = (const struct frame *)lane->frame.data;
    if (frame->length > FRAME_BYTES_MAX)
        return malformed();
    return fill(lane, sizeof *frame + round_up(frame->length, CHANNEL_ALIGN));
}

static int on_watermark(struct inbox *inbox, struct inbox_lane *lane, const struct frame *frame)
{
    if (frame->length != sizeof lane->watermark)
        return malformed();
    memcpy(&lane->watermark, frame + 1, sizeof lane->watermark);
    int64_t least = WATERMARK_END;
    for (int i = 0; i < inbox->lane_count; i++)
        least = MIN(least, inbox->lanes[i].watermark);
    if (least <= inbox->watermark)
        return EVENT_BUSY;
    inbox->watermark = least;
    return EVENT_WATERMARK;
}

static int on_barrier(struct inbox *inbox, struct inbox_lane *lane)
{
    lane->at_barrier = true;
    if (++inbox->barriers < inbox->lane_count)
        return EVENT_BUSY;
    inbox->barriers = 0;
    for (int i = 0; i < inbox->lane_count; i++)
        inbox->lanes[i].at_barrier = false;
    return EVENT_BARRIER;
}

static int on_frame(struct inbox *inbox, struct inbox_lane *lane)
{
    struct frame *frame = (struct frame *)lane->frame.data;
    lane->frame.length = 0;
    switch (frame->kind) {
    case FRAME_DATA:
        inbox->data = (char *)(frame + 1);
        inbox->length = frame->length;
        return EVENT_ROWS;
    case FRAME_WATERMARK:
        return on_watermark(inbox, lane, frame);
    case FRAME_BARRIER:
        return frame->length ? malformed() : on_barrier(inbox, lane);
    default:
        return malformed();
    }
}

int inbox_next(struct inbox *inbox)
{
    for (int tried = 0; tried < inbox->lane_count; tried++) {
        inbox->turn = inbox->turn + 1 < inbox->lane_count ? inbox->turn + 1 : 0;
        struct inbox_lane *lane = &inbox->lanes[inbox->turn];
        int whole = lane->at_barrier ? false : receive(lane);
        if (whole)
            return whole < 0 ? whole : on_frame(inbox, lane);
    }
    return EVENT_NONE;
}
