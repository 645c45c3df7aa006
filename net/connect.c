#include "net/connect.h"

#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "net/listener.h"
#include "net/wait.h"

/* The body of NOTE_OFFER. */
struct proposal {
    uint64_t outbound_digest, inbound_digest;
    struct offer offer;
};

_Static_assert(sizeof(struct proposal) <= sizeof((struct note *)0)->body, "a proposal is one note");

struct rounds {
    const struct mesh_config *config;
    const struct provider *provider;
    struct member *members;
    struct link *links;
    struct wait wait;
    struct offer offers[MESH_NODES_MAX]; /* theirs */
};

/* One node's part in a round: 1 when done, or 0 to be called again. */
typedef int step_function(struct rounds *rounds, int node);

enum source { FROM_WIRE, FROM_ENDPOINT };

static int send_note(struct rounds *rounds, int node, const struct note *note)
{
    struct wire *wire = &rounds->members[node].wire;
    TRY(wire->fd < 0 ? connection_lost(0) : wire_write(wire, note, sizeof *note));
    return 1;
}

static int take_note(struct rounds *rounds, int node, uint64_t kind, struct note *note)
{
    int whole = wire_read(&rounds->members[node].wire, note, sizeof *note);
    if (whole == 1 && note->kind != kind)
        return error_set(ECONNRESET, "it is joining again");
    return whole;
}

static int send_offer(struct rounds *rounds, int node)
{
    const struct mesh_config *config = rounds->config;
    struct link *link = &rounds->links[node];
    struct endpoint model = {
        .provider = rounds->provider,
        .dials = node < config->self,
        .here = rounds->members[config->self].address,
        .there = rounds->members[node].address,
        .socket = rounds->members[node].wire.fd,
    };
    if (model.socket < 0)
        return connection_lost(0);
    struct proposal proposal = { link->outbound.digest, link->inbound.digest, { { 0 } } };
    TRY(link_open_endpoint(link, &model, &proposal.offer));
    if (link->endpoint->caveat && !config->listener->told_caveat) {
        notice(&config->notices, "%s", link->endpoint->caveat);
        config->listener->told_caveat = true;
    }
    struct note note = { .kind = NOTE_OFFER };
    memcpy(note.body, &proposal, sizeof proposal);
    return send_note(rounds, node, &note);
}

static int take_offer(struct rounds *rounds, int node)
{
    const struct link *link = &rounds->links[node];
    struct note note;
    int whole = take_note(rounds, node, NOTE_OFFER, &note);
    if (whole <= 0)
        return whole;
    struct proposal proposal;
    memcpy(&proposal, note.body, sizeof proposal);
    if (proposal.outbound_digest != link->inbound.digest ||
        proposal.inbound_digest != link->outbound.digest)
        return error_set(EPROTO, "it lists different channels");
    rounds->offers[node] = proposal.offer;
    return 1;
}

static int connect_endpoint(struct rounds *rounds, int node)
{
    struct link *link = &rounds->links[node];
    int connected = rounds->provider->connect(link->endpoint, &rounds->offers[node]);
    if (connected == 1)
        link_place_rings(link);
    return connected;
}

static int send_ready(struct rounds *rounds, int node)
{
    return send_note(rounds, node, &(struct note){ .kind = NOTE_READY });
}

static int take_ready(struct rounds *rounds, int node)
{
    struct note note;
    return take_note(rounds, node, NOTE_READY, &note);
}

static int blame(const struct rounds *rounds, int node)
{
    return error_wrap("%s node %s", error_code() == -ECONNRESET ? "lost" : "cannot connect to",
                      rounds->config->nodes[node].name);
}

/* Sleeps until a node in `missing` has news, and fails if any node at all has left. */
static int await_news(struct rounds *rounds, uint64_t missing, enum source source)
{
    int count = rounds->config->node_count;
    struct pollfd fds[2 * MESH_NODES_MAX + 1];
    for (int node = 0; node < count; node++) {
        bool wanted = missing & node_bit(node);
        short events = wanted && source == FROM_WIRE ? POLLIN : POLLRDHUP;
        fds[node] = (struct pollfd){ rounds->members[node].wire.fd, events, 0 };
        fds[count + node] = wanted && source == FROM_ENDPOINT ? rounds->links[node].endpoint->wait
                                                              : (struct pollfd){ .fd = -1 };
    }
    TRY(wait_for_nodes(&rounds->wait, missing, fds, 2 * count, NEVER));
    for (int node = 0; node < count; node++) {
        if (fds[node].events == POLLRDHUP && fds[node].revents) {
            connection_lost(0);
            return blame(rounds, node);
        }
    }
    return 0;
}

static int with_every_node(struct rounds *rounds, step_function *step, enum source source)
{
    const struct mesh_config *config = rounds->config;
    uint64_t missing = UINT64_MAX >> (64 - config->node_count) & ~node_bit(config->self);
    for (;;) {
        for (int node = 0; node < config->node_count; node++) {
            int done = missing & node_bit(node) ? step(rounds, node) : 0;
            if (done < 0)
                return blame(rounds, node);
            if (done)
                missing &= ~node_bit(node);
        }
        if (!missing)
            return 0;
        TRY(await_news(rounds, missing, source));
    }
}

int connect_links(const struct mesh_config *config, const struct provider *provider,
                  struct member *members, struct link *links)
{
    struct rounds rounds = {
        .config = config,
        .provider = provider,
        .members = members,
        .links = links,
        .wait = wait_begin(config),
    };
    TRY(with_every_node(&rounds, send_offer, FROM_WIRE));
    TRY(with_every_node(&rounds, take_offer, FROM_WIRE));
    TRY(with_every_node(&rounds, connect_endpoint, FROM_ENDPOINT));
    TRY(with_every_node(&rounds, send_ready, FROM_WIRE));
    return with_every_node(&rounds, take_ready, FROM_WIRE);
}
