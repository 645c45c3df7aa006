#include "net/duplex.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define FALLBACK "TCP uses plain system calls, because "

const char *duplex_open(struct duplex *duplex, int socket)
{
    duplex->socket = socket;
    const char *off = getenv("WEIR_NO_URING");
    if (off && strcmp(off, "1") == 0)
        return FALLBACK "WEIR_NO_URING is set";

    struct io_uring_params params = { 0 };
    int result = io_uring_queue_init_params(COUNT_OF(duplex->transfers), &duplex->ring, &params);
    if (result < 0)
        return result == -EPERM ? FALLBACK "io_uring is forbidden here"
                                : FALLBACK "io_uring is not available";
    /* Without fast poll, each waiting transfer would occupy a kernel thread. */
    if (!(params.features & IORING_FEAT_FAST_POLL)) {
        io_uring_queue_exit(&duplex->ring);
        return FALLBACK "this kernel's io_uring is too old";
    }
    /* Some kernels pass EAGAIN on, instead of waiting, if the socket itself does not block. */
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) & ~O_NONBLOCK);
    duplex->has_ring = true;
    return NULL;
}

static void finish(struct transfer *transfer, ssize_t result)
{
    transfer->result = result;
    transfer->state = TRANSFER_DONE;
}

static void attempt(struct duplex *duplex, enum direction direction)
{
    struct transfer *transfer = &duplex->transfers[direction];
    if (transfer->state != TRANSFER_BUSY)
        return;
    ssize_t result = direction == SENDING
                         ? sendmsg(duplex->socket, &transfer->message, MSG_DONTWAIT | MSG_NOSIGNAL)
                         : recvmsg(duplex->socket, &transfer->message, MSG_DONTWAIT);
    if (result >= 0 || errno != EAGAIN)
        finish(transfer, result < 0 ? -errno : result);
}

static int submit(struct duplex *duplex, enum direction direction)
{
    struct transfer *transfer = &duplex->transfers[direction];
    struct io_uring_sqe *entry = io_uring_get_sqe(&duplex->ring); /* there is one for each */
    if (direction == SENDING)
        io_uring_prep_sendmsg(entry, duplex->socket, &transfer->message, MSG_NOSIGNAL);
    else
        io_uring_prep_recvmsg(entry, duplex->socket, &transfer->message, 0);
    io_uring_sqe_set_data(entry, transfer);
    int submitted = io_uring_submit(&duplex->ring);
    if (submitted == 1)
        return 0;
    transfer->state = TRANSFER_IDLE;
    errno = -submitted;
    return error_errno("cannot submit to io_uring");
}

int duplex_start(struct duplex *duplex, enum direction direction, struct iovec *pieces, int count)
{
    duplex->transfers[direction] = (struct transfer){
        .state = TRANSFER_BUSY,
        .message = { .msg_iov = pieces, .msg_iovlen = (size_t)count },
    };
    if (duplex->has_ring)
        return submit(duplex, direction);
    if (direction == SENDING)
        attempt(duplex, SENDING);
    return 0;
}

static void reap(struct duplex *duplex, struct io_uring_cqe *completion)
{
    finish(io_uring_cqe_get_data(completion), completion->res);
    io_uring_cqe_seen(&duplex->ring, completion);
}

void duplex_advance(struct duplex *duplex)
{
    if (!duplex->has_ring) {
        attempt(duplex, SENDING);
        attempt(duplex, RECEIVING);
        return;
    }
    struct io_uring_cqe *completion;
    while (io_uring_peek_cqe(&duplex->ring, &completion) == 0)
        reap(duplex, completion);
}

static bool is_busy(const struct duplex *duplex, enum direction direction)
{
    return duplex->transfers[direction].state == TRANSFER_BUSY;
}

struct pollfd duplex_wait(const struct duplex *duplex)
{
    if (duplex->has_ring)
        return (struct pollfd){ duplex->ring.ring_fd, POLLIN, 0 };
    return (struct pollfd){ duplex->socket, is_busy(duplex, SENDING) ? POLLIN | POLLOUT : POLLIN,
                            0 };
}

void duplex_stop(struct duplex *duplex)
{
    shutdown(duplex->socket, SHUT_RDWR);
    while (duplex->has_ring && (is_busy(duplex, SENDING) || is_busy(duplex, RECEIVING))) {
        struct io_uring_cqe *completion;
        int result = io_uring_wait_cqe(&duplex->ring, &completion);
        if (result == 0)
            reap(duplex, completion);
        else if (result != -EINTR)
            break;
    }
}

void duplex_close(struct duplex *duplex)
{
    if (duplex->has_ring)
        io_uring_queue_exit(&duplex->ring);
}
