/*
 * The earlier node of a pair leads. It has words echoed, streams, takes a stream, and then tells
 * all nodes the figures, upon which the next pair starts. A word of 0 ends each part.
 */
#include "tools/doctor/probe.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"

enum {
    RING_BYTES = 256 << 10,
    /* A stream repeats this many words. They do not divide a ring, so stale bytes would show. */
    PATTERN_WORDS = 8191,
    WORD = sizeof(uint64_t),
    ECHOES_MAX = 1000,
};

/* A large cluster has shorter parts, so that all of them take about a minute. */
#define PART_LONGEST (200 * NS_PER_MS)
#define ALL_PARTS (60 * NS_PER_SECOND)
/* Heartbeats find a dead peer. This is for one that lives and does not answer. */
#define PATIENCE (60 * NS_PER_SECOND)

struct probe {
    struct mesh *mesh;
    const struct mesh_config *config;
    struct link_table *table;
    struct channel *to[MESH_NODES_MAX], *from[MESH_NODES_MAX];
    int64_t part;
    int leader, follower, peer;
    uint64_t pattern[PATTERN_WORDS];
};

struct result {
    uint64_t follower;
    struct figures figures;
};

static int take_results(struct probe *p)
{
    struct mesh_message message;
    struct result result;
    int got;
    while ((got = mesh_receive(p->mesh, &message)) > 0) {
        memcpy(&result, message.bytes, sizeof result);
        if (message.length != sizeof result || result.follower >= MESH_NODES_MAX)
            return error_set(EPROTO, "node %s sent figures that make no sense",
                             p->config->nodes[message.from].name);
        p->table->of[message.from][result.follower] = result.figures;
    }
    return got;
}

static bool has_room(struct probe *p)
{
    void *at;
    return channel_writable(p->to[p->peer], &at);
}

static bool has_data(struct probe *p)
{
    const void *at;
    return channel_readable(p->from[p->peer], &at);
}

static bool has_result(struct probe *p)
{
    return p->table->of[p->leader][p->follower].round_trip;
}

/* Sleeps as a worker does, so the figures include what waking costs. */
static int await(struct probe *p, bool (*done)(struct probe *p))
{
    struct waker *waker = p->config->waker;
    for (int64_t deadline = 0; !done(p);) {
        deadline = deadline ?: clock_now() + PATIENCE;
        waker_arm(waker);
        int result = take_results(p);
        if (done(p))
            break;
        if (result < 0)
            return result;
        if (clock_now() >= deadline)
            return error_set(ETIMEDOUT, "the link between %s and %s is stuck",
                             p->config->nodes[p->leader].name, p->config->nodes[p->follower].name);
        waker_sleep(waker, -1, deadline);
    }
    waker_disarm(waker);
    return 0;
}

static int send_word(struct probe *p, int64_t word)
{
    void *at;
    TRY(await(p, has_room));
    channel_writable(p->to[p->peer], &at);
    memcpy(at, &word, WORD);
    channel_produce(p->to[p->peer], WORD);
    return 0;
}

static int take_word(struct probe *p, int64_t *word)
{
    const void *at;
    TRY(await(p, has_data));
    channel_readable(p->from[p->peer], &at);
    memcpy(word, at, WORD);
    channel_consume(p->from[p->peer], WORD);
    return 0;
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static int time_echoes(struct probe *p, int64_t *median)
{
    int64_t times[ECHOES_MAX], end = clock_now() + p->part, word;
    size_t count = 0;
    do {
        int64_t start = clock_now();
        TRY(send_word(p, 1));
        TRY(take_word(p, &word));
        times[count++] = clock_now() - start;
    } while (count < ECHOES_MAX && (count < 3 || clock_now() < end));
    qsort(times, count, sizeof *times, compare_times);
    *median = MAX(times[count / 2], 1);
    return send_word(p, 0);
}

static int echo(struct probe *p)
{
    for (int64_t word;;) {
        TRY(take_word(p, &word));
        if (!word)
            return 0;
        TRY(send_word(p, word));
    }
}

/* The clock stops when the peer has read it all. */
static int time_stream(struct probe *p, int64_t *rate)
{
    int64_t start = clock_now(), word;
    size_t sent = 0;
    do {
        void *at;
        TRY(await(p, has_room));
        size_t room = channel_writable(p->to[p->peer], &at), offset = sent % sizeof p->pattern;
        size_t bytes = MIN(room, sizeof p->pattern - offset);
        memcpy(at, (char *)p->pattern + offset, bytes);
        channel_produce(p->to[p->peer], bytes);
        sent += bytes;
    } while (clock_now() < start + p->part);
    TRY(send_word(p, 0));
    TRY(take_word(p, &word));
    *rate = (int64_t)((double)sent * NS_PER_SECOND / (double)(clock_now() - start));
    return 0;
}

static int take_stream(struct probe *p)
{
    for (size_t taken = 0;;) {
        const void *at;
        TRY(await(p, has_data));
        size_t ready = channel_readable(p->from[p->peer], &at), offset = taken % sizeof p->pattern;
        size_t bytes = MIN(ready, sizeof p->pattern - offset);
        bool ends = ((const uint64_t *)at)[bytes / WORD - 1] == 0;
        if (memcmp(at, (char *)p->pattern + offset, ends ? bytes - WORD : bytes) != 0)
            return error_set(EBADMSG, "data from node %s arrived changed",
                             p->config->nodes[p->peer].name);
        channel_consume(p->from[p->peer], bytes);
        taken += bytes;
        if (ends)
            return send_word(p, 0);
    }
}

static int lead(struct probe *p)
{
    struct result result = { .follower = (uint64_t)p->follower };
    p->peer = p->follower;
    TRY(time_echoes(p, &result.figures.round_trip));
    TRY(time_stream(p, &result.figures.out));
    TRY(take_stream(p));
    TRY(take_word(p, &result.figures.back));
    for (int node = 0; node < p->config->node_count; node++)
        TRY(mesh_send(p->mesh, node, &result, sizeof result));
    return 0;
}

static int follow(struct probe *p)
{
    int64_t rate;
    p->peer = p->leader;
    TRY(echo(p));
    TRY(take_stream(p));
    TRY(time_stream(p, &rate));
    return send_word(p, rate);
}

static int open_channels(struct probe *p)
{
    struct channel_spec specs[2 * MESH_NODES_MAX];
    struct waker *waker = p->config->waker;
    int self = p->config->self;
    size_t count = 0;
    for (int from = 0; from < p->config->node_count; from++)
        for (int to = 0; to < p->config->node_count; to++)
            if ((from == self) != (to == self))
                specs[count++] =
                    (struct channel_spec){ from, to, RING_BYTES, waker, .receiver = waker };
    TRY(mesh_start(p->mesh, specs, count));
    for (size_t i = 0; i < count; i++) {
        if (specs[i].from == self)
            p->to[specs[i].to] = specs[i].channel;
        else
            p->from[specs[i].from] = specs[i].channel;
    }
    return 0;
}

int probe_links(struct mesh *mesh, const struct mesh_config *config, struct link_table *table)
{
    int count = config->node_count, parts = 3 * count * (count - 1) / 2;
    struct probe p = { mesh, config, table, .part = MIN(ALL_PARTS / MAX(parts, 1), PART_LONGEST) };
    for (size_t i = 0; i < PATTERN_WORDS; i++)
        p.pattern[i] = hash_finish(i + 1) | 1;
    TRY(open_channels(&p));
    for (p.leader = 0; p.leader < count; p.leader++) {
        for (p.follower = p.leader + 1; p.follower < count; p.follower++) {
            if (config->self == p.leader || config->self == p.follower)
                TRY(config->self == p.leader ? lead(&p) : follow(&p));
            TRY(await(&p, has_result));
        }
    }
    return 0;
}
