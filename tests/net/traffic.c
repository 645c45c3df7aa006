#include "tests/net/traffic.h"

#include <stdlib.h>

#include "base/hash.h"

/* Counts are in words. */
struct flow {
    struct channel *channel;
    uint64_t name; /* the same at both ends, and different from every other flow's */
    uint64_t sent, received, total;
};

static uint64_t word_at(const struct flow *flow, uint64_t position)
{
    return hash_finish(flow->name) + position * HASH_GOLDEN;
}

/* All there is, half of the time, so that rings run both full and empty. */
static size_t some_words(struct node *node, uint64_t words)
{
    return words == 0 || random_below(&node->seed, 2) ? words
                                                      : 1 + random_below(&node->seed, words);
}

static int send_some(struct node *node, struct flow *flow)
{
    void *at;
    uint64_t room = channel_writable(flow->channel, &at) / sizeof(uint64_t);
    size_t count = some_words(node, MIN(room, flow->total - flow->sent));
    for (size_t i = 0; i < count; i++)
        ((uint64_t *)at)[i] = word_at(flow, flow->sent++);
    channel_produce(flow->channel, count * sizeof(uint64_t));
    return count > 0;
}

static int receive_some(struct node *node, struct flow *flow)
{
    const void *at;
    size_t count = some_words(node, channel_readable(flow->channel, &at) / sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        if (((const uint64_t *)at)[i] != word_at(flow, flow->received++))
            return error_set(EILSEQ, "wrong bytes in a channel");
    channel_consume(flow->channel, count * sizeof(uint64_t));
    return count > 0;
}

static void make_flows(const struct node *node, struct flow *flows, uint64_t laps)
{
    uint64_t serials[NODES_MAX][NODES_MAX] = { 0 };
    for (size_t i = 0; i < node->spec_count; i++) {
        const struct channel_spec *spec = &node->specs[i];
        uint64_t total = laps * spec->bytes / sizeof(uint64_t);
        uint64_t name[] = { (uint64_t)spec->from, (uint64_t)spec->to,
                            serials[spec->from][spec->to]++, mesh_incarnation(node->mesh) };
        flows[i] = (struct flow){
            .channel = spec->channel,
            .name = hash_words(name, COUNT_OF(name)),
            .sent = spec->from == node->config.self ? 0 : total,
            .received = spec->to == node->config.self ? 0 : total,
            .total = total,
        };
    }
}

static int move_all(struct node *node, struct flow *flows)
{
    for (;;) {
        bool moved = false;
        bool done = true;
        waker_arm(&node->waker);
        for (struct flow *flow = flows; flow < flows + node->spec_count; flow++) {
            moved |= flow->sent < flow->total && send_some(node, flow);
            int received = flow->received < flow->total ? receive_some(node, flow) : 0;
            TRY(received);
            moved |= received;
            done &= flow->sent == flow->total && flow->received == flow->total;
        }
        if (done)
            return 0;
        struct mesh_message message;
        TRY(mesh_receive(node->mesh, &message));
        int64_t deadline = clock_now() + PATIENCE;
        if (!moved)
            waker_sleep(&node->waker, -1, deadline);
        if (clock_now() >= deadline)
            return error_set(ETIMEDOUT, "the channels are stuck");
    }
}

int traffic_run(struct node *node, uint64_t laps)
{
    struct flow *flows = calloc(node->spec_count, sizeof *flows);
    if (!flows)
        return error_no_memory();
    make_flows(node, flows, laps);
    int result = move_all(node, flows);
    free(flows);
    return result;
}
