/*
 * One send and one receive in progress on a socket: through io_uring, or where that is forbidden
 * through plain calls that do not block. One thread starts, advances and stops the transfers.
 */
#pragma once

#include <liburing.h>
#include <poll.h>
#include <stdbool.h>

enum direction { SENDING, RECEIVING };

struct transfer {
    enum { TRANSFER_IDLE, TRANSFER_BUSY, TRANSFER_DONE } state; /* the caller resets DONE to IDLE */
    struct msghdr message;
    ssize_t result; /* bytes, which may be fewer than asked for, or a negative errno */
};

struct duplex {
    int socket;
    bool has_ring;
    struct io_uring ring;
    struct transfer transfers[2]; /* by direction */
};

/* Returns NULL, or why it does without io_uring. */
const char *duplex_open(struct duplex *duplex, int socket);

/* `pieces` and what they point to are in use until the transfer is done. */
int duplex_start(struct duplex *duplex, enum direction direction, struct iovec *pieces, int count);

/* Marks what has finished as done. Never blocks. */
void duplex_advance(struct duplex *duplex);

/* What is ready when there is reason to advance. */
struct pollfd duplex_wait(const struct duplex *duplex);

/* Shuts the socket down, and returns when the kernel has let go of every buffer. */
void duplex_stop(struct duplex *duplex);

/* Leaves the socket open. */
void duplex_close(struct duplex *duplex);
