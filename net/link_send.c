#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "net/link.h"

enum {
    RESERVED_SLOTS = ENDPOINT_SLOTS / 8,
    OWED_MAX = ENDPOINT_SLOTS / 4,
    /* Lanes take turns at this grain, which is also far below any device's largest message. */
    WRITE_BYTES_MAX = 128 << 10,
};

_Static_assert(OWED_MAX <= ENDPOINT_SLOTS - RESERVED_SLOTS, "stalled data makes the peer answer");

static void enqueue(struct lanes *lanes, struct lane *lane)
{
    if (lane->queued)
        return;
    lane->queued = true;
    lane->next = NULL;
    *(lanes->first ? &lanes->last->next : &lanes->first) = lane;
    lanes->last = lane;
}

static struct lane *dequeue(struct lanes *lanes)
{
    struct lane *lane = lanes->first;
    lanes->first = lane->next;
    lane->queued = false;
    return lane;
}

void link_attend(struct channel *channel)
{
    struct lane *lane = CONTAINER_OF(channel, struct lane, channel);
    enqueue(channel->receiver.agenda ? &lane->link->outbound : &lane->link->inbound, lane);
}

static uint64_t free_send_slots(const struct link *link)
{
    return ENDPOINT_SLOTS - (link->posted - link->completed);
}

static bool may_send_control(const struct link *link)
{
    return free_send_slots(link) > 0 && link->slots > (link->owed ? 0 : 1);
}

static bool may_send_data(const struct link *link)
{
    return free_send_slots(link) > RESERVED_SLOTS && link->slots > RESERVED_SLOTS;
}

static void add_frame(struct link *link, enum frame_kind kind, struct lane *lane, uint64_t offset,
                      size_t length)
{
    uint32_t number = lane ? (uint32_t)(lane - link->outbound.all) : 0;
    link->batch[link->batched++] = (struct write){
        .offset = offset,
        .length = (uint32_t)length,
        .immediate = frame_immediate(kind, link->owed, number),
    };
    link->flights[link->posted++ % ENDPOINT_SLOTS] = (struct flight){ lane, (uint32_t)length };
    link->slots--;
    link->owed = 0;
    link->beat_due = false;
}

/* There is a mailbox for each slot, so with slots in hand the oldest one is free at both ends. */
static void add_mailbox(struct link *link, enum frame_kind kind, const void *body, size_t length)
{
    size_t offset = mailbox_offset(link->mailboxes_sent++);
    memcpy(link->endpoint->outbound + offset, body, length);
    add_frame(link, kind, NULL, offset, length);
}

/* Nothing is held back until it is worth sending: the sender may be waiting for exactly that. */
static void add_credits(struct link *link)
{
    struct credit credits[MAILBOX_BYTES / sizeof(struct credit)];
    size_t count = 0;
    while (link->inbound.first && count < COUNT_OF(credits)) {
        struct lane *lane = dequeue(&link->inbound);
        uint64_t bytes = atomic_load(&lane->channel.consumed) - lane->credited;
        lane->credited += bytes;
        if (bytes)
            credits[count++] =
                (struct credit){ (uint32_t)(lane - link->inbound.all), (uint32_t)bytes };
    }
    if (count)
        add_mailbox(link, FRAME_CREDITS, credits, count * sizeof credits[0]);
}

static void add_message(struct link *link)
{
    struct letter *letter = letters_pop(&link->outbox);
    add_mailbox(link, FRAME_MESSAGE, letter->bytes, letter->length);
    link->bytes_sent += letter->length;
    free(letter);
}

static void add_data(struct link *link)
{
    struct lane *lane = dequeue(&link->outbound);
    uint64_t waiting = atomic_load(&lane->channel.produced) - lane->posted;
    size_t length = ring_span(&lane->channel, lane->posted, MIN(waiting, WRITE_BYTES_MAX));
    if (length == 0)
        return;
    add_frame(link, FRAME_DATA, lane, lane->offset + (lane->posted & (lane->channel.bytes - 1)),
              length);
    lane->posted += length;
    link->bytes_sent += length;
    if (waiting > length)
        enqueue(&link->outbound, lane);
}

static void add_stance(struct link *link)
{
    if (link->stance == STANCE_CLOSING)
        add_mailbox(link, FRAME_GOODBYE, link->farewell, sizeof *link->farewell);
    else
        add_frame(link, FRAME_NOTICED, NULL, 0, 0);
    link->told = link->stance;
}

static void fill_batch(struct link *link)
{
    while (link->inbound.first && may_send_control(link))
        add_credits(link);
    while (link->outbox.first && may_send_control(link))
        add_message(link);
    while (link->outbound.first && may_send_data(link))
        add_data(link);
    if (!link->outbox.first && link->told != link->stance && may_send_control(link))
        add_stance(link);
    if ((link->beat_due || link->owed >= OWED_MAX) && may_send_control(link))
        add_frame(link, FRAME_BEAT, NULL, 0, 0);
}

int link_send(struct link *link)
{
    if (link->told == STANCE_CLOSING)
        return 0;
    link->batched = 0;
    fill_batch(link);
    if (link->batched == 0)
        return 0;
    TRY(link->endpoint->provider->post(link->endpoint, link->batch, link->batched));
    return 1;
}
