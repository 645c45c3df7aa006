/* One incarnation on one node: join, restore, and then obey the commit protocol until it ends. */
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/hash.h"
#include "engine/runtime/graph.h"
#include "engine/runtime/member.h"
#include "recovery/commit.h"

struct greeting {
    struct commit_greeting commit;
    uint64_t workers;
};
_Static_assert(sizeof(struct greeting) <= MESH_GREETING_BYTES, "a greeting fits its slot");

struct incarnation {
    struct graph graph;
    struct membership *member;
    const struct job *job;
    struct mesh *mesh;
    struct commit commit;
    struct commit_greeting greetings[MESH_NODES_MAX];
    uint64_t totals_before[RECORD_TOTALS]; /* this node's share of those that were restored */
    uint64_t written_before;               /* to the store */
    bool connected, running, cutting, told_drained, told_stop;
};

static int join(struct incarnation *in, int64_t deadline)
{
    struct membership *member = in->member;
    const struct job *job = in->job;
    struct mesh_config config = {
        .nodes = job->cluster.nodes,
        .node_count = job->cluster.count,
        .self = member->self,
        .listener = member->listener,
        .transport = job->transport,
        .secret = job->cluster.secret.data,
        .secret_length = job->cluster.secret.length,
        .incarnation = member->store ? store_contents(member->store)->incarnation : 0,
        .silence_limit = job->cluster.silence_limit,
        .deadline = deadline,
        .cancel_fd = job->stop_fd,
        .waker = &member->waker,
        .notices = member->notices,
    };
    uint64_t what[] = { job->pipelines->identity, hash_step(job->printed, job->ring_bytes << 8) };
    struct greeting greeting = { commit_greeting(member->store), (uint64_t)job->workers };
    greeting.commit.back_to = job->from_snapshot;
    greeting.commit.has_run = member->outcome->has_settled;
    memcpy(config.job, what, sizeof what);
    memcpy(config.greeting, &greeting, sizeof greeting);
    return mesh_join(&config, &in->mesh);
}

static int read_greetings(struct incarnation *in)
{
    struct topology *topology = &in->graph.topology;
    *topology = (struct topology){ in->job->cluster.count, in->member->self, { 0 } };
    for (int node = 0; node < topology->node_count; node++) {
        struct greeting greeting;
        memcpy(&greeting, mesh_greeting(in->mesh, node), sizeof greeting);
        int before = topology->first_worker[node];
        if (greeting.workers - 1 >= (uint64_t)(WORKERS_MAX - before))
            return error_set(EINVAL, "a cluster has at most %d workers in all", WORKERS_MAX);
        topology->first_worker[node + 1] = before + (int)greeting.workers;
        in->greetings[node] = greeting.commit;
    }
    return 0;
}

static void note_restored(struct incarnation *in)
{
    struct membership *member = in->member;
    struct outcome *outcome = member->outcome;
    const struct commit_record *newest = &in->commit.newest;
    outcome->last = *newest;
    outcome->last_incarnation = mesh_incarnation(in->mesh);
    if (!outcome->first_incarnation) {
        outcome->first = *newest;
        outcome->first_incarnation = outcome->last_incarnation;
    }
    snprintf(outcome->transport, sizeof outcome->transport, "%s", mesh_transport(in->mesh));
    if (member->self == 0)
        memcpy(in->totals_before, newest->totals, sizeof newest->totals);
    in->written_before = member->store ? store_bytes_written(member->store) : 0;
}

static void announce_start(const struct incarnation *in)
{
    const struct notices *to = &in->job->notices;
    uint64_t number = in->commit.newest.id.number;
    if (in->commit.gone_back_from)
        notice(to,
               "went back from snapshot %" PRIu64 " to %" PRIu64
               "; the output since then will be written again",
               in->commit.gone_back_from, number);
    else if (number && in->commit.newest.ending != ENDING_FINISHED)
        notice(to, "resuming from snapshot %" PRIu64, number);
}

static void announce_no_ring(struct incarnation *in)
{
    int refusal = in->graph.workers[0].io.refusal;
    if (refusal && !in->member->outcome->told_no_ring)
        notice(&in->member->notices, "io_uring is not available (%s); files use plain system calls",
               strerror(refusal));
    in->member->outcome->told_no_ring |= refusal != 0;
}

static int find_origin(const struct incarnation *in, struct origin *origin)
{
    struct store *store = in->member->store;
    *origin =
        (struct origin){ .record = in->commit.newest, .incarnation = mesh_incarnation(in->mesh) };
    if (!store)
        return getrandom(&origin->writer, sizeof origin->writer, 0) < 0
                   ? error_errno("cannot get random bytes")
                   : 0;
    origin->image = store_image(store);
    origin->writer = store_contents(store)->writer;
    origin->failure = (int)store_contents(store)->failure;
    return 0;
}

static int set_up(struct incarnation *in, int64_t join_deadline)
{
    struct membership *member = in->member;
    TRY(join(in, join_deadline));
    TRY(read_greetings(in));
    TRY(graph_connect(&in->graph, in->mesh));
    in->connected = true;
    announce_no_ring(in);
    in->commit = (struct commit){ in->mesh,
                                  member->store,
                                  in->job->cluster.count,
                                  member->self,
                                  in->job->snapshot_interval,
                                  .job = in->job->pipelines->identity };
    TRY(commit_choose(&in->commit, in->greetings));
    note_restored(in);
    struct origin origin;
    TRY(find_origin(in, &origin));
    TRY(graph_restore(&in->graph, &origin));
    return commit_willing(&in->commit, graph_inputs(&in->graph));
}

static int settle(struct incarnation *in)
{
    struct membership *member = in->member;
    if (member->self == 0)
        announce_start(in);
    if (in->job->from_snapshot && !member->outcome->has_settled &&
        in->job->from_snapshot != in->commit.newest.id.number)
        notice(&member->notices,
               "--from-snapshot is ignored, since the other nodes were already running");
    if (member->store && !member->outcome->has_settled)
        TRY(program_keep(&in->job->program, member->folder.text));
    member->outcome->has_settled = true;
    TRY(graph_settle(&in->graph, member->store));
    return commit_ready(&in->commit);
}

static int run(struct incarnation *in)
{
    struct membership *member = in->member;
    in->running = true;
    TRY(graph_start(&in->graph));
    return member->store ? store_prefetch(member->store, &member->waker) : 0;
}

static int prepare(struct incarnation *in)
{
    struct store *store = in->member->store;
    struct outcome *outcome = in->member->outcome;
    in->cutting = false;
    TRY(graph_prepare(&in->graph, store, in->commit.record.id));
    outcome->first_row_at = outcome->first_row_at ?: graph_first_row_at(&in->graph);
    if (store && outcome->first.id.number && !outcome->prefetched_at)
        outcome->prefetched_at = store_prefetched_at(store);
    outcome->longest_pause = MAX(outcome->longest_pause, graph_longest_pause(&in->graph));

    struct row_counts counts = graph_counts_at_cut(&in->graph);
    uint64_t totals[RECORD_TOTALS];
    memcpy(totals, in->totals_before, sizeof totals);
    totals[TOTAL_ROWS_IN] += counts.in;
    totals[TOTAL_ROWS_OUT] += counts.out;
    totals[TOTAL_ROWS_LATE] += counts.late;
    totals[TOTAL_ROWS_BAD] += counts.bad;
    totals[TOTAL_NET_BYTES] += mesh_bytes_sent(in->mesh);
    totals[TOTAL_SNAPSHOT_BYTES] += store ? store_bytes_written(store) - in->written_before : 0;
    totals[TOTAL_STATE_BYTES] = store ? store_state_bytes(store) : 0;
    totals[TOTAL_UNCHECKED] = store && !store_prefetched_at(store);
    return commit_prepared(&in->commit, totals);
}

static int publish(struct incarnation *in)
{
    struct membership *member = in->member;
    struct outcome *outcome = member->outcome;
    const struct commit_record *record = &in->commit.record;
    TRY(graph_publish(&in->graph));
    outcome->last = *record;
    member->has_ended = record->ending != ENDING_NONE;
    if (member->self == 0 && !member->has_ended && !outcome->told_late &&
        record->totals[TOTAL_ROWS_LATE] > outcome->first.totals[TOTAL_ROWS_LATE]) {
        notice(&in->job->notices, "late rows are being dropped; the WATERMARK may be too tight");
        outcome->told_late = true;
    }
    TRY(commit_published(&in->commit));
    return member->store && !member->has_ended ? store_collect(member->store) : 0;
}

/* Tells the leader what has happened on this node. */
static int report(struct incarnation *in)
{
    if (!in->told_stop && job_must_stop(in->job)) {
        in->told_stop = true;
        TRY(commit_stop(&in->commit));
    }
    if (in->running && !in->told_drained && graph_is_drained(&in->graph)) {
        in->told_drained = true;
        TRY(commit_drained(&in->commit));
    }
    return in->cutting && graph_barriers_passed(&in->graph) ? prepare(in) : 0;
}

static int obey(struct incarnation *in, enum commit_order order)
{
    switch (order) {
    case ORDER_SETTLE:
        return settle(in);
    case ORDER_RUN:
        return run(in);
    case ORDER_CUT:
        in->cutting = true;
        graph_cut(&in->graph, in->commit.record.ending != ENDING_NONE);
        return 0;
    case ORDER_PUBLISH:
        return publish(in);
    default:
        waker_sleep(&in->member->waker, in->told_stop ? -1 : in->job->stop_fd,
                    commit_deadline(&in->commit));
        return 0;
    }
}

static int coordinate(struct incarnation *in)
{
    for (;;) {
        waker_arm(&in->member->waker);
        TRY(graph_check(&in->graph));
        if (in->member->store)
            TRY(store_check(in->member->store));
        TRY(report(in));
        int order = commit_next(&in->commit);
        if (order < 0 || order == ORDER_END)
            return MIN(order, 0);
        TRY(obey(in, order));
    }
}

static void tear_down(struct incarnation *in, const struct error *error)
{
    if (error->code && error->code != -ECONNRESET && in->connected && !in->commit.failed_elsewhere)
        commit_fail(&in->commit, error);
    graph_halt(&in->graph);
    if (error->code && !in->member->store)
        graph_discard(&in->graph);
    if (error->code == -ERROR_BAD_ROW && in->member->store && in->running)
        store_note_failure(in->member->store, ERROR_BAD_ROW); /* lets the user mend the file */
    mesh_close(in->mesh);
    graph_close(&in->graph);
}

int incarnation_run(struct membership *member, int64_t join_deadline)
{
    struct incarnation in = {
        .graph = { .job = member->job,
                   .coordinator = &member->waker,
                   .notices = &member->notices,
                   .has_printed = &member->outcome->has_printed },
        .member = member,
        .job = member->job,
    };
    struct error error = { 0 };
    if (set_up(&in, join_deadline) < 0 || coordinate(&in) < 0)
        error = *error_last();
    tear_down(&in, &error);
    return error.code ? error_raise(&error) : 0;
}
