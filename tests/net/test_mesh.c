/* What a mesh promises, on every provider. */
#include <fcntl.h>
#include <string.h>

#include "base/hash.h"
#include "tests/net/cluster.h"
#include "tests/net/traffic.h"

static int stream_briefly(struct node *node)
{
    return traffic_run(node, 3);
}

static int stream_long(struct node *node)
{
    return traffic_run(node, 200);
}

static void rings_of_any_size_carry_their_streams(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    cluster_add_channel(cluster, 0, 1, 1 << 20);
    for (int i = 0; i < 6; i++)
        cluster_add_all_pairs(cluster,
                              (size_t)CHANNEL_BYTES_MIN << random_below(&cluster->seed, 10));
    cluster_run(cluster, node_connect);
    assert_string_equal(mesh_transport(cluster->nodes[0].mesh), cluster->transport);
    cluster_run(cluster, stream_briefly);
}

static void the_smallest_rings_never_stall(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    cluster_add_all_pairs(cluster, CHANNEL_BYTES_MIN);
    cluster_run(cluster, node_connect);
    cluster_run(cluster, stream_long);
}

static void more_busy_channels_than_slots_all_move(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    for (int i = 0; i < 1000; i++)
        cluster_add_channel(cluster, i % 2, 1 - i % 2, CHANNEL_BYTES_MIN);
    cluster_run(cluster, node_connect);
    cluster_run(cluster, stream_briefly);
}

static size_t span(struct node *node, size_t index)
{
    const struct channel_spec *spec = &node->specs[index];
    void *to;
    const void *from;
    return spec->from == node->config.self ? channel_writable(spec->channel, &to)
                                           : channel_readable(spec->channel, &from);
}

/* Waits until the node's end of a channel has exactly this much room, or this much data. */
static void await_span(struct node *node, size_t index, size_t bytes)
{
    int64_t deadline = clock_now() + PATIENCE;
    for (waker_arm(&node->waker); span(node, index) != bytes; waker_arm(&node->waker)) {
        waker_sleep(&node->waker, -1, deadline);
        assert_true(clock_now() < deadline);
    }
}

static void pass_message(struct node *from, struct node *to)
{
    struct mesh_message message;
    assert_int_equal(mesh_send(from->mesh, to->config.self, "ping", 5), 0);
    assert_int_equal(node_receive(to, &message), 1);
    assert_int_equal(message.from, from->config.self);
    assert_string_equal((char *)message.bytes, "ping");
}

static void full_channels_block_nothing_else(void **state)
{
    enum { FULL = 3 * ENDPOINT_SLOTS, IDLE = 30000, BYTES = CHANNEL_BYTES_MIN };
    struct cluster *cluster = cluster_of(state, 2);
    struct node *a = &cluster->nodes[0];
    struct node *b = &cluster->nodes[1];
    for (int i = 0; i <= FULL + IDLE; i++)
        cluster_add_channel(cluster, 0, 1, BYTES);
    cluster_run(cluster, node_connect);
    for (int i = 0; i < FULL; i++)
        channel_produce(a->specs[i].channel, BYTES);

    pass_message(a, b);
    for (int lap = 0; lap < 10; lap++) {
        await_span(a, FULL + IDLE, BYTES);
        channel_produce(a->specs[FULL + IDLE].channel, BYTES);
        await_span(b, FULL + IDLE, BYTES);
        channel_consume(b->specs[FULL + IDLE].channel, BYTES);
    }

    /* Even the least that can be consumed comes back as credit, and no more than that. */
    await_span(b, 0, BYTES);
    assert_int_equal(span(a, 0), 0);
    channel_consume(b->specs[0].channel, CHANNEL_ALIGN);
    await_span(a, 0, CHANNEL_ALIGN);
    assert_int_equal(span(a, 1), 0);
    await_span(b, FULL - 1, BYTES);
    pass_message(b, a);
    assert_int_equal(mesh_bytes_sent(a->mesh), (FULL + 10) * BYTES + 5);
}

static size_t message_length(int serial)
{
    return serial == 1 ? MESH_MESSAGE_MAX : (size_t)serial * 37 % MESH_MESSAGE_MAX;
}

static void messages_come_in_order_and_before_the_end(void **state)
{
    enum { MESSAGES = 300 };
    struct cluster *cluster = cluster_of(state, 3);
    struct mesh_message message;
    uint8_t bytes[MESH_MESSAGE_MAX];
    cluster_run(cluster, node_connect);
    for (int serial = 0; serial < MESSAGES; serial++) {
        memset(bytes, serial, sizeof bytes);
        for (int from = 0; from < 3; from++)
            assert_int_equal(mesh_send(cluster->nodes[from].mesh, 0, bytes, message_length(serial)),
                             0);
    }
    node_leave(&cluster->nodes[1]);
    node_leave(&cluster->nodes[2]);

    int serials[3] = { 0 };
    for (int i = 0; i < 3 * MESSAGES; i++) {
        assert_int_equal(node_receive(&cluster->nodes[0], &message), 1);
        int serial = serials[message.from]++;
        memset(bytes, serial, sizeof bytes);
        assert_int_equal(message.length, message_length(serial));
        assert_memory_equal(message.bytes, bytes, message.length);
    }
    assert_int_equal(node_receive(&cluster->nodes[0], &message), -ECONNRESET);
    assert_string_equal(error_last()->message, "node b left");
}

/* Node a tells b and c to finish, and b is gone before a has got round to c. */
static void leaving_does_not_overtake_a_broadcast(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    struct node *nodes = cluster->nodes;
    struct mesh_message message;
    cluster_run(cluster, node_connect);
    pass_message(&nodes[0], &nodes[1]);
    node_leave(&nodes[1]);
    assert_int_equal(mesh_receive(nodes[2].mesh, &message), 0);
    pass_message(&nodes[0], &nodes[2]);
    cluster_await_break(cluster);
    assert_string_equal(nodes[0].error.message, "node b left");
    assert_string_equal(nodes[2].error.message, "node b left");
}

/* The nodes' limits differ, so each has to beat fast enough for the other's. */
static void heartbeats_keep_an_idle_mesh_whole(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    int64_t limit = cluster_short_limit(cluster);
    cluster->nodes[0].config.silence_limit = limit;
    cluster_run(cluster, node_connect);
    nap(limit * 3 / 2);
    pass_message(&cluster->nodes[0], &cluster->nodes[1]);
    pass_message(&cluster->nodes[1], &cluster->nodes[0]);
}

static int connect_late(struct node *node)
{
    nap((int64_t)random_below(&node->seed, 3 * NS_PER_MS));
    return node_connect(node);
}

static void nodes_rejoin_in_any_order(void **state)
{
    struct cluster *cluster = cluster_of(state, 4);
    cluster_add_all_pairs(cluster, 256);
    cluster->nodes[2].config.incarnation = 40;
    for (uint64_t round = 1; round <= 4; round++) {
        for (int i = 0; i < cluster->count; i++)
            memset(cluster->nodes[i].config.greeting, (int)round * 16 + i, MESH_GREETING_BYTES);
        cluster_run(cluster, connect_late);
        for (int i = 0; i < cluster->count; i++) {
            assert_int_equal(mesh_incarnation(cluster->nodes[i].mesh), 40 + round);
            for (int j = 0; j < cluster->count; j++)
                assert_memory_equal(mesh_greeting(cluster->nodes[i].mesh, j),
                                    cluster->nodes[j].config.greeting, MESH_GREETING_BYTES);
        }
        cluster_run(cluster, stream_briefly);
        node_leave(&cluster->nodes[random_below(&cluster->seed, 4)]);
        cluster_await_break(cluster);
    }
}

static void expect_refusal(struct cluster *cluster, const struct mesh_config *right, int code,
                           const char *reason)
{
    struct node *b = &cluster->nodes[1];
    assert_int_equal(node_join(b), code);
    assert_contains(error_last()->message, "cannot join node a");
    assert_contains(error_last()->message, reason);
    node_await_notice(&cluster->nodes[0], reason);
    b->config = *right;
}

static void a_wrong_node_is_refused_by_name(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    struct node *b = &cluster->nodes[1];
    const struct mesh_config right = b->config;
    const struct mesh_node renamed[] = { cluster->list[0], { "z", cluster->list[1].address } };
    node_spawn(&cluster->nodes[0], node_connect);

    b->config.secret_length--;
    expect_refusal(cluster, &right, -EACCES, "a different secret");
    b->config.job[MESH_JOB_BYTES - 1]++;
    expect_refusal(cluster, &right, -EPROTO, "a different job");
    b->config.nodes = renamed;
    expect_refusal(cluster, &right, -EPROTO, "a different node list");
    b->config.transport = "auto";
    expect_refusal(cluster, &right, -EPROTO, "asks for transport");

    assert_int_equal(node_connect(b), 0);
    assert_int_equal(node_finish(&cluster->nodes[0]), 0);
}

static void different_channels_are_refused(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    cluster_add_channel(cluster, 0, 1, 128);
    cluster->nodes[1].specs[0].bytes = 64;
    node_spawn(&cluster->nodes[0], node_connect);
    assert_int_equal(node_connect(&cluster->nodes[1]), -EPROTO);
    assert_int_equal(node_finish(&cluster->nodes[0]), -EPROTO);
    assert_contains(cluster->nodes[0].error.message, "node b: it lists different channels");
}

static void a_node_that_leaves_before_the_start_fails_it(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    cluster_run(cluster, node_join);
    node_leave(&cluster->nodes[0]);
    assert_int_equal(mesh_start(cluster->nodes[1].mesh, NULL, 0), -ECONNRESET);
    assert_contains(error_last()->message, "lost node a");
}

struct descriptors {
    int open, inheritable;
};

static struct descriptors count_descriptors(void)
{
    struct descriptors count = { 0 };
    for (int fd = 0; fd < 1024; fd++) {
        int flags = fcntl(fd, F_GETFD);
        count.open += flags >= 0;
        count.inheritable += flags >= 0 && !(flags & FD_CLOEXEC);
    }
    return count;
}

static void descriptors_are_neither_inherited_nor_leaked(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    int inheritable = count_descriptors().inheritable;
    cluster_run(cluster, node_connect);
    assert_int_equal(count_descriptors().inheritable, inheritable);
    cluster_leave(cluster);

    /* Counted only now, because librdmacm keeps a device open once it has used it. */
    int open = count_descriptors().open;
    cluster_run(cluster, node_connect);
    cluster_leave(cluster);
    assert_int_equal(count_descriptors().open, open);
}

int main(void)
{
    const char *const variants[] = { "fake", "shm", "tcp", "tcp-plain", "verbs", NULL };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rings_of_any_size_carry_their_streams),
        cmocka_unit_test(the_smallest_rings_never_stall),
        cmocka_unit_test(more_busy_channels_than_slots_all_move),
        cmocka_unit_test(full_channels_block_nothing_else),
        cmocka_unit_test(messages_come_in_order_and_before_the_end),
        cmocka_unit_test(leaving_does_not_overtake_a_broadcast),
        cmocka_unit_test(heartbeats_keep_an_idle_mesh_whole),
        cmocka_unit_test(nodes_rejoin_in_any_order),
        cmocka_unit_test(a_wrong_node_is_refused_by_name),
        cmocka_unit_test(different_channels_are_refused),
        cmocka_unit_test(a_node_that_leaves_before_the_start_fails_it),
        cmocka_unit_test(descriptors_are_neither_inherited_nor_leaked),
    };
    return run_variants(variants, tests, COUNT_OF(tests));
}
