/* Making and unmaking a link. The protocol is in link_send.c and link_receive.c. */
#include "net/link.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "net/memory.h"

static void add_lane(struct link *link, struct lanes *lanes, struct agenda *agenda,
                     struct channel_spec *spec)
{
    struct lane *lane = &lanes->all[lanes->count++];
    memset(lane, 0, sizeof *lane);
    lane->link = link;
    lane->offset = lanes->area_bytes;
    lane->channel.bytes = spec->bytes;
    if (lanes == &link->outbound) {
        lane->channel.sender.waker = spec->sender;
        lane->channel.receiver.agenda = agenda;
    } else {
        lane->channel.sender.agenda = agenda;
        lane->channel.receiver.waker = spec->receiver;
        lane->numa_bit = spec->numa_bit;
    }
    lanes->area_bytes += spec->bytes;
    lanes->digest = hash_finish(lanes->digest + spec->bytes);
    spec->channel = &lane->channel;
}

static int reserve_lanes(struct lanes *lanes, size_t count)
{
    if (count > LANES_MAX)
        return error_set(E2BIG, "more than %d channels from one node to another", LANES_MAX);
    lanes->area_bytes = MAILBOXES_BYTES;
    lanes->all = aligned_alloc(_Alignof(struct lane), MAX(count, 1) * sizeof(struct lane));
    return lanes->all ? 0 : error_no_memory();
}

int link_open(struct link *link, int self, int node, struct agenda *agenda,
              struct channel_spec *specs, size_t count)
{
    *link = (struct link){ .node = node, .slots = ENDPOINT_SLOTS };
    size_t outbound = 0;
    size_t inbound = 0;
    for (size_t i = 0; i < count; i++) {
        outbound += specs[i].from == self && specs[i].to == node;
        inbound += specs[i].from == node && specs[i].to == self;
    }
    TRY(reserve_lanes(&link->outbound, outbound));
    TRY(reserve_lanes(&link->inbound, inbound));
    for (size_t i = 0; i < count; i++) {
        if (specs[i].from == self && specs[i].to == node)
            add_lane(link, &link->outbound, agenda, &specs[i]);
        else if (specs[i].from == node && specs[i].to == self)
            add_lane(link, &link->inbound, agenda, &specs[i]);
    }
    return 0;
}

static void place_inbound(const struct link *link)
{
    for (uint32_t i = 0; i < link->inbound.count; i++) {
        const struct lane *lane = &link->inbound.all[i];
        memory_prefer(link->endpoint->inbound + lane->offset, lane->channel.bytes, lane->numa_bit);
    }
}

int link_open_endpoint(struct link *link, const struct endpoint *model, struct offer *offer)
{
    struct endpoint *endpoint = link->endpoint = calloc(1, model->provider->endpoint_size);
    if (!endpoint)
        return error_no_memory();
    *endpoint = *model;
    endpoint->inbound_bytes = link->inbound.area_bytes;
    endpoint->outbound_bytes = link->outbound.area_bytes;
    endpoint->link = link;
    endpoint->place_inbound = place_inbound;
    endpoint->wait = (struct pollfd){ .fd = -1, .events = POLLIN };
    return endpoint->provider->open(endpoint, offer);
}

static void place_rings(struct lanes *lanes, char *area)
{
    for (uint32_t i = 0; i < lanes->count; i++)
        lanes->all[i].channel.ring = area + lanes->all[i].offset;
}

void link_place_rings(struct link *link)
{
    place_inbound(link);
    place_rings(&link->outbound, link->endpoint->outbound);
    place_rings(&link->inbound, link->endpoint->inbound);
}

void link_close(struct link *link)
{
    if (link->endpoint)
        link->endpoint->provider->close(link->endpoint);
    free(link->endpoint);
    free(link->outbound.all);
    free(link->inbound.all);
    letters_free(&link->outbox);
    letters_free(&link->inbox);
}
