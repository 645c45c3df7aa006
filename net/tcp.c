/*
 * The provider for any network. It takes over the bootstrap connection, on which a write is its
 * struct write followed by its bytes. They are sent from the outbound area, and the bulk of a large
 * write is received straight into the inbound area.
 */
#include <string.h>

#include "base/error.h"
#include "net/duplex.h"
#include "net/memory.h"
#include "net/provider.h"
#include "net/wire.h"

enum { HEADER_BYTES = sizeof(struct write), STAGING_BYTES = 16 << 10 };

_Static_assert(HEADER_BYTES == 16, "no padding");

struct tcp {
    struct endpoint endpoint;
    struct duplex duplex;

    struct write writes[ENDPOINT_SLOTS]; /* those from `completed` to `posted` */
    uint64_t posted;
    size_t sent; /* bytes of the oldest write, with its header */
    bool send_failed;
    struct iovec send_pieces[2 * ENDPOINT_SLOTS];

    struct write incoming;
    size_t received; /* bytes of `incoming`, with its header */
    bool ended;
    int end_errno;
    struct iovec receive_pieces[2];
    char staging[STAGING_BYTES];
};

/* The arrivals of one poll. */
struct harvest {
    struct arrival *arrivals;
    int count;
};

static struct tcp *tcp_of(struct endpoint *endpoint)
{
    return CONTAINER_OF(endpoint, struct tcp, endpoint);
}

static int tcp_open(struct endpoint *endpoint, struct offer *ours)
{
    (void)ours;
    endpoint->caveat = duplex_open(&tcp_of(endpoint)->duplex, endpoint->socket);
    endpoint->inbound = memory_map(endpoint->inbound_bytes, -1);
    endpoint->outbound = memory_map(endpoint->outbound_bytes, -1);
    return endpoint->inbound && endpoint->outbound ? 0 : error_code();
}

static int tcp_connect(struct endpoint *endpoint, const struct offer *theirs)
{
    (void)theirs;
    endpoint->wait = duplex_wait(&tcp_of(endpoint)->duplex);
    return 1;
}

static int start_sending(struct tcp *tcp)
{
    if (tcp->duplex.transfers[SENDING].state != TRANSFER_IDLE || tcp->send_failed ||
        tcp->endpoint.completed == tcp->posted)
        return 0;
    int count = 0;
    size_t skip = tcp->sent;
    for (uint64_t n = tcp->endpoint.completed; n < tcp->posted; n++) {
        struct write *write = &tcp->writes[n % ENDPOINT_SLOTS];
        char *starts[] = { (char *)write, tcp->endpoint.outbound + write->offset };
        size_t lengths[] = { HEADER_BYTES, write->length };
        for (int i = 0; i < 2; i++) {
            if (lengths[i] > skip)
                tcp->send_pieces[count++] = (struct iovec){ starts[i] + skip, lengths[i] - skip };
            skip -= MIN(skip, lengths[i]);
        }
    }
    return duplex_start(&tcp->duplex, SENDING, tcp->send_pieces, count);
}

static bool is_transient(ssize_t result)
{
    return result == -EAGAIN || result == -EINTR;
}

static void finish_sending(struct tcp *tcp, ssize_t result)
{
    if (result < 0) {
        /* The receiving half reports the end, once it has read the peer's last words. */
        tcp->send_failed = !is_transient(result);
        return;
    }
    tcp->sent += (size_t)result;
    while (tcp->endpoint.completed < tcp->posted) {
        size_t whole = HEADER_BYTES + tcp->writes[tcp->endpoint.completed % ENDPOINT_SLOTS].length;
        if (tcp->sent < whole)
            break;
        tcp->sent -= whole;
        tcp->endpoint.completed++;
    }
}

/* Where the next bytes of the stream belong: the rest of a header, or the rest of its body. */
static struct iovec destination(struct tcp *tcp)
{
    if (tcp->received < HEADER_BYTES)
        return (struct iovec){ (char *)&tcp->incoming + tcp->received,
                               HEADER_BYTES - tcp->received };
    size_t placed = tcp->received - HEADER_BYTES;
    return (struct iovec){ tcp->endpoint.inbound + tcp->incoming.offset + placed,
                           tcp->incoming.length - placed };
}

/* Accounts for `bytes` that have been put at the destination. */
static int advance(struct tcp *tcp, size_t bytes, struct harvest *harvest)
{
    const struct write *write = &tcp->incoming;
    size_t area = tcp->endpoint.inbound_bytes;
    tcp->received += bytes;
    if (tcp->received < HEADER_BYTES)
        return 0;
    if (write->offset > area || write->length > area - write->offset)
        return error_set(EPROTO, "it broke the protocol: a write outside the rings");
    if (tcp->received - HEADER_BYTES < write->length)
        return 0;
    if (harvest->count == ENDPOINT_SLOTS)
        return error_set(EPROTO, "it broke the protocol: a frame without a slot");
    harvest->arrivals[harvest->count++] = (struct arrival){ write->length, write->immediate };
    tcp->received = 0;
    return 0;
}

static int start_receiving(struct tcp *tcp)
{
    if (tcp->duplex.transfers[RECEIVING].state != TRANSFER_IDLE || tcp->ended)
        return 0;
    tcp->receive_pieces[0] = destination(tcp);
    tcp->receive_pieces[1] = (struct iovec){ tcp->staging, sizeof tcp->staging };
    return duplex_start(&tcp->duplex, RECEIVING, tcp->receive_pieces, 2);
}

static int finish_receiving(struct tcp *tcp, ssize_t result, struct harvest *harvest)
{
    if (result <= 0) {
        tcp->ended = !is_transient(result);
        tcp->end_errno = (int)-result;
        return 0;
    }
    size_t direct = MIN((size_t)result, tcp->receive_pieces[0].iov_len);
    size_t staged = (size_t)result - direct;
    TRY(advance(tcp, direct, harvest));
    for (size_t at = 0; at < staged;) {
        struct iovec to = destination(tcp);
        size_t bytes = MIN(to.iov_len, staged - at);
        memcpy(to.iov_base, tcp->staging + at, bytes);
        TRY(advance(tcp, bytes, harvest));
        at += bytes;
    }
    return 0;
}

static int tcp_post(struct endpoint *endpoint, const struct write *writes, int count)
{
    struct tcp *tcp = tcp_of(endpoint);
    for (int i = 0; i < count; i++)
        tcp->writes[tcp->posted++ % ENDPOINT_SLOTS] = writes[i];
    return start_sending(tcp);
}

static bool take_result(struct transfer *transfer)
{
    if (transfer->state != TRANSFER_DONE)
        return false;
    transfer->state = TRANSFER_IDLE;
    return true;
}

/* The loop ends, because neither side can go on for long without slots from the other. */
static int tcp_poll(struct endpoint *endpoint, struct arrival arrivals[ENDPOINT_SLOTS])
{
    struct tcp *tcp = tcp_of(endpoint);
    struct transfer *transfers = tcp->duplex.transfers;
    struct harvest harvest = { arrivals, 0 };
    for (bool moved = true; moved;) {
        TRY(start_sending(tcp));
        TRY(start_receiving(tcp));
        duplex_advance(&tcp->duplex);
        bool sent = take_result(&transfers[SENDING]);
        bool received = take_result(&transfers[RECEIVING]);
        if (sent)
            finish_sending(tcp, transfers[SENDING].result);
        if (received)
            TRY(finish_receiving(tcp, transfers[RECEIVING].result, &harvest));
        moved = sent || received;
    }
    endpoint->wait = duplex_wait(&tcp->duplex);
    return harvest.count == 0 && tcp->ended ? connection_lost(tcp->end_errno) : harvest.count;
}

/* A socket or a ring stays ready for as long as it has news. */
static int tcp_arm(struct endpoint *endpoint)
{
    (void)endpoint;
    return 0;
}

static void tcp_hang_up(struct endpoint *endpoint)
{
    duplex_stop(&tcp_of(endpoint)->duplex);
}

static void tcp_close(struct endpoint *endpoint)
{
    duplex_close(&tcp_of(endpoint)->duplex);
    memory_unmap(endpoint->inbound, endpoint->inbound_bytes);
    memory_unmap(endpoint->outbound, endpoint->outbound_bytes);
}

const struct provider tcp_provider = {
    .name = "tcp",
    .endpoint_size = sizeof(struct tcp),
    .open = tcp_open,
    .connect = tcp_connect,
    .post = tcp_post,
    .poll = tcp_poll,
    .arm = tcp_arm,
    .hang_up = tcp_hang_up,
    .close = tcp_close,
};
