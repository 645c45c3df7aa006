/*
 * A provider moves bytes between two nodes as RDMA_WRITE_WITH_IMM does, and promises no more.
 *
 * An endpoint has an outbound area, and its peer an inbound area of the same size. A write copies a
 * range of the one to the same offset of the other, and then arrives there with its length and a
 * 32-bit immediate. Arrivals are in order. The caller keeps to these rules:
 *
 * 1. It reads inbound bytes only after their arrival: they are placed at any time, in any order.
 * 2. It changes outbound bytes only when their write has completed and the peer is done with them.
 * 3. At most ENDPOINT_SLOTS writes are posted and not completed.
 * 4. At most ENDPOINT_SLOTS writes are posted and not yet returned by the peer's poll.
 *
 * The coordinator opens, connects and closes. In between, an endpoint is the mesh thread's.
 */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "net/address.h"

enum { ENDPOINT_SLOTS = 64, OFFER_BYTES = 64 };

struct link;

struct write {
    uint64_t offset;
    uint32_t length; /* may be 0 */
    uint32_t immediate;
};

struct arrival {
    uint32_t length;
    uint32_t immediate;
};

/* What an endpoint's peer needs to reach it. It travels on the bootstrap connection. */
struct offer {
    uint8_t bytes[OFFER_BYTES];
};

/* The start of a zeroed block of the provider's `endpoint_size`. */
struct endpoint {
    /* Set by the caller before open. */
    const struct provider *provider;
    size_t inbound_bytes, outbound_bytes; /* multiples of 64, and not 0 */
    bool dials;                           /* true at exactly one end */
    struct address here, there;           /* of the two nodes */
    int socket;                           /* the bootstrap connection, free once started */
    /* Chooses NUMA nodes. A provider that locks `inbound` calls it first: locked pages stay put. */
    void (*place_inbound)(const struct link *link);
    const struct link *link;

    /* Set by the provider; the areas by the time that it has connected. */
    char *inbound, *outbound;
    uint64_t completed; /* writes so far */
    struct pollfd wait; /* what to sleep on; the caller leaves the outcome in `revents` */
    const char *caveat; /* something that the user should be told, or NULL */
};

/* Where the peer or the path to it is the cause, these fail with -ECONNRESET. */
struct provider {
    const char *name;
    size_t endpoint_size;

    int (*open)(struct endpoint *endpoint, struct offer *ours);
    /* 1 when connected, or 0 to be called again when `wait` is ready. */
    int (*connect)(struct endpoint *endpoint, const struct offer *theirs);

    /* Only the last write is signalled: the others may not complete before it does. */
    int (*post)(struct endpoint *endpoint, const struct write *writes, int count);
    /* Updates `completed` and returns a count of arrivals. Fails only once it has none left. */
    int (*poll)(struct endpoint *endpoint, struct arrival arrivals[ENDPOINT_SLOTS]);
    /* Makes `wait` ready for whatever happens from now on. The caller polls once more. */
    int (*arm)(struct endpoint *endpoint);
    /* Ends the connection, and tells the peer if it can. The areas stay. */
    void (*hang_up)(struct endpoint *endpoint);

    /* Undoes as much as was done, even after a failed open. */
    void (*close)(struct endpoint *endpoint);
};

extern const struct provider shm_provider, tcp_provider, verbs_provider;
