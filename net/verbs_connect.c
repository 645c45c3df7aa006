#include <sodium.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "net/memory.h"
#include "net/verbs.h"
#include "net/wire.h"

enum {
    RESOLVE_MS = 2000,
    INLINE_BYTES = 128,
    BACKLOG = 8,
    /* 4.096 us << 17 is 0.5 s a try. Heartbeats find a dead peer; this only has to be finite. */
    ACK_TIMEOUT = 17,
    RETRIES = 6, /* with 7, soft-RoCE never gives up */
    /* A receive is always posted before its slot is granted, so "not ready" would be a bug. */
    RNR_RETRIES = 0,
};

_Static_assert(sizeof(struct verbs_offer) <= OFFER_BYTES, "the offer fits");

static size_t locked_bytes(const struct verbs *verbs)
{
    return verbs->endpoint.inbound_bytes + verbs->endpoint.outbound_bytes;
}

static int register_areas(struct verbs *verbs)
{
    struct endpoint *endpoint = &verbs->endpoint;
    endpoint->inbound = memory_map(endpoint->inbound_bytes, -1);
    endpoint->outbound = memory_map(endpoint->outbound_bytes, -1);
    if (!endpoint->inbound || !endpoint->outbound)
        return error_code();
    endpoint->place_inbound(endpoint->link);
    verbs->domain = ibv_alloc_pd(verbs->binding.id->verbs);
    if (!verbs->domain)
        return error_errno("cannot allocate an RDMA protection domain");
    verbs->inbound = ibv_reg_mr(verbs->domain, endpoint->inbound, endpoint->inbound_bytes,
                                IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    /* Local write access makes the kernel pin the pages themselves, never a shared zero page. */
    if (verbs->inbound)
        verbs->outbound = ibv_reg_mr(verbs->domain, endpoint->outbound, endpoint->outbound_bytes,
                                     IBV_ACCESS_LOCAL_WRITE);
    return verbs->outbound ? 0 : verbs_memory_error("memory", locked_bytes(verbs));
}

static int create_completion_queue(struct verbs *verbs)
{
    struct ibv_context *device = verbs->binding.id->verbs;
    verbs->signals = ibv_create_comp_channel(device);
    if (!verbs->signals)
        return error_errno("cannot create an RDMA completion channel");
    verbs->completions = ibv_create_cq(device, COMPLETIONS_MAX, NULL, verbs->signals, 0);
    return verbs->completions ? 0 : verbs_memory_error("a completion queue", locked_bytes(verbs));
}

static int watch_events(struct verbs *verbs)
{
    int fds[] = { verbs->binding.events->fd, verbs->signals->fd,
                  verbs->binding.id->verbs->async_fd };
    int set = verbs->endpoint.wait.fd = epoll_create1(EPOLL_CLOEXEC);
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        if (set < 0 ||
            epoll_ctl(set, EPOLL_CTL_ADD, fds[i], &(struct epoll_event){ .events = EPOLLIN }))
            return error_errno("cannot watch for RDMA events");
        TRY(set_nonblocking(fds[i]));
    }
    return 0;
}

int verbs_open(struct endpoint *endpoint, struct offer *ours)
{
    struct verbs *verbs = verbs_of(endpoint);
    TRY(verbs_bind(&verbs->binding, &endpoint->here));
    TRY(register_areas(verbs));
    TRY(create_completion_queue(verbs));
    TRY(watch_events(verbs));
    if (!endpoint->dials && rdma_listen(verbs->binding.id, BACKLOG))
        return error_errno("cannot listen for RDMA connections");

    verbs->ours.address = (uintptr_t)endpoint->inbound;
    verbs->ours.key = verbs->inbound->rkey;
    verbs->ours.port = ntohs(rdma_get_src_port(verbs->binding.id));
    randombytes_buf(verbs->ours.token, sizeof verbs->ours.token);
    memcpy(ours->bytes, &verbs->ours, sizeof verbs->ours);
    return 0;
}

/* Once the peer has withdrawn its request, the connection manager has no attributes to give. */
static bool is_withdrawn(struct rdma_cm_id *id)
{
    struct ibv_qp_attr attributes = { .qp_state = IBV_QPS_INIT };
    int mask;
    return rdma_init_qp_attr(id, &attributes, &mask) != 0;
}

static int create_queue_pair(struct verbs *verbs)
{
    uint8_t timeout = ACK_TIMEOUT;
    /* Where a kernel lacks the option, the subnet's own timeout serves. */
    rdma_set_option(verbs->id, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &timeout,
                    sizeof timeout);
    /* A device does not tell how much it can inline, except by refusing. */
    for (uint32_t wanted = INLINE_BYTES;; wanted /= 2) {
        struct ibv_qp_init_attr attributes = {
            .send_cq = verbs->completions,
            .recv_cq = verbs->completions,
            .qp_type = IBV_QPT_RC,
            .cap = { .max_send_wr = ENDPOINT_SLOTS,
                     .max_recv_wr = ENDPOINT_SLOTS,
                     .max_send_sge = 1,
                     .max_recv_sge = 1,
                     .max_inline_data = wanted },
        };
        if (rdma_create_qp(verbs->id, verbs->domain, &attributes) == 0) {
            verbs->inline_max = attributes.cap.max_inline_data;
            return verbs_post_receives(verbs, ENDPOINT_SLOTS);
        }
        if (wanted == 0)
            break;
    }
    int result = verbs_memory_error("a queue pair", locked_bytes(verbs));
    return is_withdrawn(verbs->id) ? connection_lost(0) : result;
}

/* A step of connecting that fails may do so only because the peer has just gone. */
static int step_failed(const char *step)
{
    char text[128];
    return error_set(ECONNRESET, "cannot %s: %s", step, strerror_r(errno, text, sizeof text));
}

static int request_connection(struct verbs *verbs)
{
    TRY(create_queue_pair(verbs));
    struct rdma_conn_param parameters = {
        .private_data = verbs->theirs.token,
        .private_data_len = sizeof verbs->theirs.token,
        .retry_count = RETRIES,
        .rnr_retry_count = RNR_RETRIES,
    };
    return rdma_connect(verbs->id, &parameters) ? step_failed("request an RDMA connection") : 0;
}

static int answer_request(struct verbs *verbs, struct rdma_cm_id *id, bool has_token)
{
    if (!has_token || id->verbs != verbs->binding.id->verbs || verbs->id) {
        rdma_reject(id, NULL, 0);
        rdma_destroy_id(id);
        return 0;
    }
    verbs->id = id;
    TRY(create_queue_pair(verbs));
    struct rdma_conn_param parameters = { .rnr_retry_count = RNR_RETRIES };
    return rdma_accept(id, &parameters) ? step_failed("accept an RDMA connection") : 0;
}

/* Private data comes padded with zeros, so it may be longer than what was sent. */
static bool shows_token(const struct verbs *verbs, const struct rdma_cm_event *event)
{
    const struct rdma_conn_param *request = &event->param.conn;
    return event->event == RDMA_CM_EVENT_CONNECT_REQUEST &&
           request->private_data_len >= sizeof verbs->ours.token &&
           sodium_memcmp(request->private_data, verbs->ours.token, sizeof verbs->ours.token) == 0;
}

static int take_cm_event(struct verbs *verbs, struct rdma_cm_event *pending)
{
    /* Acknowledged first, because destroying an id waits for that. */
    struct rdma_cm_event event = *pending;
    bool has_token = shows_token(verbs, pending);
    rdma_ack_cm_event(pending);
    switch (event.event) {
    case RDMA_CM_EVENT_ADDR_RESOLVED:
        return rdma_resolve_route(verbs->id, RESOLVE_MS) ? step_failed("find an RDMA route") : 0;
    case RDMA_CM_EVENT_ROUTE_RESOLVED:
        return request_connection(verbs);
    case RDMA_CM_EVENT_CONNECT_REQUEST:
        return answer_request(verbs, event.id, has_token);
    case RDMA_CM_EVENT_ESTABLISHED:
        verbs->established = true;
        return 0;
    case RDMA_CM_EVENT_DISCONNECTED:
        return connection_lost(0);
    case RDMA_CM_EVENT_TIMEWAIT_EXIT:
    case RDMA_CM_EVENT_ADDR_CHANGE:
        return 0;
    default:
        return error_set(ECONNRESET, "the RDMA connection failed with %s, status %d",
                         rdma_event_str(event.event), event.status);
    }
}

/*
 * All connections on a device share these events. One that belongs to another connection can be
 * dropped: that one learns of its end by flushed receives, or else by silence.
 */
static bool is_fatal(const struct verbs *verbs, const struct ibv_async_event *event)
{
    switch (event->event_type) {
    case IBV_EVENT_DEVICE_FATAL:
        return true;
    case IBV_EVENT_CQ_ERR:
        return event->element.cq == verbs->completions;
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
        return verbs->id && event->element.qp == verbs->id->qp;
    default:
        return false;
    }
}

int verbs_take_events(struct verbs *verbs)
{
    struct rdma_cm_event *pending;
    while (rdma_get_cm_event(verbs->binding.events, &pending) == 0)
        TRY(take_cm_event(verbs, pending));

    struct ibv_async_event event;
    while (ibv_get_async_event(verbs->binding.id->verbs, &event) == 0) {
        bool fatal = is_fatal(verbs, &event);
        ibv_ack_async_event(&event);
        if (fatal)
            return error_set(ECONNRESET, "the RDMA device reports: %s",
                             ibv_event_type_str(event.event_type));
    }
    return 0;
}

int verbs_connect(struct endpoint *endpoint, const struct offer *theirs)
{
    struct verbs *verbs = verbs_of(endpoint);
    memcpy(&verbs->theirs, theirs->bytes, sizeof verbs->theirs);
    if (endpoint->dials && !verbs->id) {
        /* The connection manager picks the GID, and with it the version of RoCE. */
        struct address there = endpoint->there;
        address_set_port(&there, (uint16_t)verbs->theirs.port);
        verbs->id = verbs->binding.id;
        if (rdma_resolve_addr(verbs->id, NULL, &there.any, RESOLVE_MS))
            return error_errno("cannot resolve its address for RDMA");
    }
    TRY(verbs_take_events(verbs));
    return verbs->established;
}

/* Needed on both sides: the peer's disconnect alone does not stop our queue pair. */
void verbs_hang_up(struct endpoint *endpoint)
{
    struct verbs *verbs = verbs_of(endpoint);
    if (verbs->established)
        rdma_disconnect(verbs->id);
    verbs->established = false;
}

/* The order is the fence: the areas are unmapped only when no device can reach them any more. */
void verbs_close(struct endpoint *endpoint)
{
    struct verbs *verbs = verbs_of(endpoint);
    verbs_hang_up(endpoint);
    if (verbs->id && verbs->id->qp) {
        struct ibv_wc flushed[COMPLETIONS_MAX];
        ibv_poll_cq(verbs->completions, COMPLETIONS_MAX, flushed);
        rdma_destroy_qp(verbs->id);
    }
    if (verbs->inbound)
        ibv_dereg_mr(verbs->inbound);
    if (verbs->outbound)
        ibv_dereg_mr(verbs->outbound);
    if (verbs->completions)
        ibv_destroy_cq(verbs->completions);
    if (verbs->signals)
        ibv_destroy_comp_channel(verbs->signals);
    if (verbs->domain)
        ibv_dealloc_pd(verbs->domain);
    if (endpoint->wait.fd >= 0)
        close(endpoint->wait.fd);
    if (verbs->id && verbs->id != verbs->binding.id)
        rdma_destroy_id(verbs->id);
    verbs_unbind(&verbs->binding);
    memory_unmap(endpoint->inbound, endpoint->inbound_bytes);
    memory_unmap(endpoint->outbound, endpoint->outbound_bytes);
}
