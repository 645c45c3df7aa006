#include "net/verbs.h"

#include <arpa/inet.h>

/* A failed completion has no valid opcode, so the id tells: a send's is its serial, from 1. */
enum { RECEIVE_ID = 0 };

/* An immediate uses up a receive, but needs no buffer. */
int verbs_post_receives(struct verbs *verbs, int count)
{
    struct ibv_recv_wr requests[ENDPOINT_SLOTS];
    struct ibv_recv_wr *refused;
    for (int i = 0; i < count; i++)
        requests[i] = (struct ibv_recv_wr){
            .wr_id = RECEIVE_ID,
            .next = i + 1 < count ? &requests[i + 1] : NULL,
        };
    errno = count ? ibv_post_recv(verbs->id->qp, requests, &refused) : 0;
    return errno ? error_errno("cannot post an RDMA receive") : 0;
}

/* Keeps the latest error, if it is the first. */
static void hold_failure(struct verbs *verbs)
{
    if (!verbs->failure.code)
        verbs->failure = *error_last();
}

static int verbs_post(struct endpoint *endpoint, const struct write *writes, int count)
{
    struct verbs *verbs = verbs_of(endpoint);
    /* After a write that was refused, the peer would take the next one's arrival for its bytes. */
    if (verbs->failure.code)
        return 0;
    struct ibv_sge pieces[ENDPOINT_SLOTS];
    struct ibv_send_wr requests[ENDPOINT_SLOTS];
    for (int i = 0; i < count; i++) {
        const struct write *write = &writes[i];
        bool last = i + 1 == count;
        bool small = write->length > 0 && write->length <= verbs->inline_max;
        pieces[i] = (struct ibv_sge){ (uintptr_t)endpoint->outbound + write->offset, write->length,
                                      verbs->outbound->lkey };
        requests[i] = (struct ibv_send_wr){
            .wr_id = ++verbs->posted,
            .next = last ? NULL : &requests[i + 1],
            .sg_list = &pieces[i],
            .num_sge = write->length > 0, /* to some devices a piece of length 0 means 2 GiB */
            .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
            .send_flags = (last ? IBV_SEND_SIGNALED : 0) | (small ? IBV_SEND_INLINE : 0),
            .imm_data = htonl(write->immediate),
            .wr.rdma = { verbs->theirs.address + write->offset, verbs->theirs.key },
        };
    }
    /* A list may be posted in part. Nothing is retried, so that only ends the connection. */
    struct ibv_send_wr *refused;
    errno = ibv_post_send(verbs->id->qp, requests, &refused);
    if (errno) {
        error_record_errno("cannot post an RDMA write");
        hold_failure(verbs);
    }
    return 0;
}

/* Each event is acknowledged at once, since destroying the queue waits for that. */
static void take_signals(struct verbs *verbs)
{
    struct ibv_cq *queue;
    void *context;
    while (ibv_get_cq_event(verbs->signals, &queue, &context) == 0) {
        ibv_ack_cq_events(queue, 1);
        verbs->armed = false;
    }
}

/* 1 with an arrival, or 0 for a send. */
static int take_completion(struct verbs *verbs, const struct ibv_wc *done, struct arrival *arrival)
{
    if (done->status != IBV_WC_SUCCESS)
        return error_set(ECONNRESET, "an RDMA %s failed: %s",
                         done->wr_id == RECEIVE_ID ? "receive" : "write",
                         ibv_wc_status_str(done->status));
    if (done->wr_id != RECEIVE_ID) {
        /* Sends complete in order, so this frees the unsignalled ones before it. */
        verbs->endpoint.completed = done->wr_id;
        return 0;
    }
    if (done->opcode != IBV_WC_RECV_RDMA_WITH_IMM)
        return error_set(EPROTO, "it broke the protocol: a send instead of a write");
    *arrival = (struct arrival){ done->byte_len, ntohl(done->imm_data) };
    return 1;
}

static int verbs_poll(struct endpoint *endpoint, struct arrival arrivals[ENDPOINT_SLOTS])
{
    struct verbs *verbs = verbs_of(endpoint);
    if (endpoint->wait.revents) {
        take_signals(verbs);
        if (verbs_take_events(verbs) < 0)
            hold_failure(verbs);
    }
    /* No more than ENDPOINT_SLOTS receives are ever posted, so the arrivals fit. */
    struct ibv_wc done[COMPLETIONS_MAX];
    int polled = ibv_poll_cq(verbs->completions, COMPLETIONS_MAX, done);
    if (polled < 0)
        return error_set(ECONNRESET, "cannot poll the RDMA completion queue");
    int count = 0;
    for (int i = 0; i < polled; i++) {
        int taken = take_completion(verbs, &done[i], &arrivals[count]);
        if (taken < 0)
            hold_failure(verbs);
        else
            count += taken;
    }
    /* The caller grants these slots only after this returns. */
    if (!verbs->failure.code && verbs_post_receives(verbs, count) < 0)
        hold_failure(verbs);
    return count == 0 && verbs->failure.code ? error_raise(&verbs->failure) : count;
}

static int verbs_arm(struct endpoint *endpoint)
{
    struct verbs *verbs = verbs_of(endpoint);
    if (verbs->armed)
        return 0;
    verbs->armed = true;
    errno = ibv_req_notify_cq(verbs->completions, 0);
    return errno ? error_errno("cannot ask for RDMA completion events") : 0;
}

const struct provider verbs_provider = {
    .name = "verbs",
    .endpoint_size = sizeof(struct verbs),
    .open = verbs_open,
    .connect = verbs_connect,
    .post = verbs_post,
    .poll = verbs_poll,
    .arm = verbs_arm,
    .hang_up = verbs_hang_up,
    .close = verbs_close,
};
