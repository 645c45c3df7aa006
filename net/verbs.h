/*
 * The provider for InfiniBand, RoCE and soft-RoCE: one reliable queue pair for each peer.
 *
 * Each connection has a protection domain of its own, so its key opens its inbound area to its own
 * queue pair alone, and to nothing once the mesh is closed. verbs_connect.c makes and unmakes a
 * connection, and verbs.c moves the data.
 */
#pragma once

#include "base/error.h"
#include "net/provider.h"
#include "net/verbs_device.h"

/* Room for every send and every receive: after an error all of them complete, signalled or not. */
enum { COMPLETIONS_MAX = 2 * ENDPOINT_SLOTS };

struct verbs_offer {
    uint64_t address; /* of the inbound area */
    uint32_t key;
    uint32_t port;     /* where the side that does not dial listens */
    uint8_t token[16]; /* what the dialler has to show there */
};

struct verbs {
    struct endpoint endpoint; /* its wait.fd is an epoll set of the three kinds of event */
    struct binding binding;
    struct rdma_cm_id *id; /* the connection: the bound id if we dial, else the accepted one */
    struct ibv_pd *domain;
    struct ibv_mr *inbound, *outbound;
    struct ibv_comp_channel *signals;
    struct ibv_cq *completions;
    struct verbs_offer ours, theirs;
    uint32_t inline_max;
    uint64_t posted;
    bool established, armed;
    struct error failure; /* held back until the arrivals before it are out */
};

static inline struct verbs *verbs_of(struct endpoint *endpoint)
{
    return CONTAINER_OF(endpoint, struct verbs, endpoint);
}

int verbs_open(struct endpoint *endpoint, struct offer *ours);
int verbs_connect(struct endpoint *endpoint, const struct offer *theirs);
void verbs_hang_up(struct endpoint *endpoint);
void verbs_close(struct endpoint *endpoint);

/* Handles what the connection manager and the device have to say. Fails if that ends the link. */
int verbs_take_events(struct verbs *verbs);

int verbs_post_receives(struct verbs *verbs, int count);
