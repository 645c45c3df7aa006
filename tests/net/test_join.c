/* Addresses, a mesh of one, waiting, and strangers on the port. No provider plays a part. */
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/hash.h"
#include "net/handshake.h"
#include "net/listener.h"
#include "tests/net/cluster.h"
#include "tests/net/traffic.h"

static void a_listener_takes_only_whole_addresses(void **state)
{
    const char *wrong[] = { "",          "127.0.0.1", "127.0.0.1:", ":80",    "127.0.0.1:65536",
                            "::1:0",     "[::1]",     "[::1:0",     "[::1]0", "127.0.0.1:http",
                            "0.0.0.0:0", "[::]:0" };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_null(listener_open(wrong[i]));
        assert_int_equal(error_code(), -EINVAL);
    }
    assert_null(listener_open(cluster_of(state, 1)->list[0].address));
    assert_int_equal(error_code(), -EADDRINUSE);

    struct address address;
    char text[ADDRESS_TEXT_MAX];
    assert_int_equal(address_resolve("[::1]:7400", &address), 0);
    assert_string_equal(address_text(&address, text), "[::1]:7400");
    assert_true(address_is_loopback(&address));
}

static void one_node_needs_no_listener_or_secret(void **state)
{
    struct cluster *cluster = cluster_of(state, 1);
    struct node *node = &cluster->nodes[0];
    struct mesh_config config = { .node_count = 1, .incarnation = 6, .greeting = "hello" };
    struct mesh_message message;
    cluster_add_channel(cluster, 0, 0, 64);
    cluster_add_channel(cluster, 0, 0, 4096);
    assert_int_equal(mesh_join(&config, &node->mesh), 0);
    assert_int_equal(mesh_incarnation(node->mesh), 7);
    assert_string_equal(mesh_greeting(node->mesh, 0), "hello");
    assert_string_equal(mesh_transport(node->mesh), "none");
    assert_int_equal(mesh_start(node->mesh, node->specs, node->spec_count), 0);
    assert_int_equal(traffic_run(node, 10), 0);
    assert_int_equal(mesh_send(node->mesh, 0, "me", 3), 0);
    assert_int_equal(mesh_receive(node->mesh, &message), 1);
    assert_string_equal((char *)message.bytes, "me");
    assert_int_equal(mesh_receive(node->mesh, &message), 0);
    assert_int_equal(mesh_bytes_sent(node->mesh), 0);
}

static void bad_usage_is_refused(void **state)
{
    struct node *node = &cluster_of(state, 2)->nodes[0];
    struct mesh_config config = node->config;
    config.secret_length = 0;
    assert_int_equal(mesh_join(&config, &node->mesh), -EINVAL);
    config.node_count = 1;
    config.transport = "pigeon";
    assert_int_equal(mesh_join(&config, &node->mesh), -EINVAL);
    assert_contains(error_last()->message, "unknown transport 'pigeon'");

    config.transport = "auto";
    assert_int_equal(mesh_join(&config, &node->mesh), 0);
    assert_int_equal(mesh_start(node->mesh, &(struct channel_spec){ .bytes = 96 }, 1), -EINVAL);
    assert_int_equal(mesh_start(node->mesh, &(struct channel_spec){ .to = 1, .bytes = 64 }, 1),
                     -EINVAL);
}

static void waiting_is_announced_once_and_can_be_given_up(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    struct node *b = &cluster->nodes[1];
    char expected[256];
    snprintf(expected, sizeof expected, "waiting for nodes a (%s), c (%s)",
             cluster->list[0].address, cluster->list[2].address);
    node_spawn(b, node_join);
    node_await_notice(b, expected);
    eventfd_write(b->config.cancel_fd, 1);
    assert_int_equal(node_finish(b), -ECANCELED);
    assert_int_equal(node_count_notices(b, "waiting"), 1);

    cluster->nodes[0].config.deadline = clock_now();
    assert_int_equal(node_join(&cluster->nodes[0]), -ETIMEDOUT);
    assert_contains(error_last()->message, "gave up waiting for nodes b");
}

static void a_node_may_listen_late(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    struct node *a = &cluster->nodes[0];
    /* The port stays bound, so nothing else can take it, but it refuses connections. */
    struct address address;
    assert_int_equal(address_resolve(cluster->list[0].address, &address), 0);
    int *fd = &a->config.listener->fd;
    close(*fd);
    *fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    assert_int_equal(bind(*fd, &address.any, address_length(&address)), 0);

    node_spawn(&cluster->nodes[1], node_connect);
    nap(20 * NS_PER_MS);
    assert_int_equal(listen(*fd, 8), 0);
    assert_int_equal(node_connect(a), 0);
    assert_int_equal(node_finish(&cluster->nodes[1]), 0);
}

static void abandoned_joins_leave_no_trace(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    for (int i = 0; i < 20; i++) {
        struct mesh_config config = cluster->nodes[1 + i % 2].config;
        struct mesh *mesh;
        config.deadline = clock_now() + NS_PER_MS;
        assert_int_equal(mesh_join(&config, &mesh), -ETIMEDOUT);
    }
    cluster_run(cluster, node_connect);
    for (int i = 0; i < 3; i++)
        assert_int_equal(node_count_notices(&cluster->nodes[i], "refused"), 0);
}

static int call(const struct cluster *cluster, const void *bytes, size_t length)
{
    struct address address;
    assert_int_equal(address_resolve(cluster->list[0].address, &address), 0);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(connect(fd, &address.any, address_length(&address)), 0);
    assert_int_equal(send(fd, bytes, length, MSG_NOSIGNAL), length);
    return fd;
}

static void strangers_do_not_keep_a_node_out(void **state)
{
    enum { MUTE = 200 };
    struct cluster *cluster = cluster_of(state, 2);
    struct node *a = &cluster->nodes[0];
    struct {
        struct hello hello;
        uint64_t noise[100];
    } junk = { .hello = { "weirnet", PROTOCOL_VERSION, ROLE_DIALLER, { 0 } } };
    for (size_t i = 0; i < COUNT_OF(junk.noise); i++)
        junk.noise[i] = random_next(&cluster->seed);
    node_spawn(a, node_connect);

    int fds[MUTE];
    fds[0] = call(cluster, "GET /\r\n", 7);
    node_await_notice(a, "refused 127.0.0.1: it is not a Weir node");
    fds[1] = call(cluster, &junk, sizeof junk);
    node_await_notice(a, "refused 127.0.0.1: it has a different secret");
    for (int i = 2; i < MUTE; i++) {
        close(call(cluster, junk.noise, random_below(&cluster->seed, sizeof junk.noise)));
        fds[i] = call(cluster, &junk, random_below(&cluster->seed, 2 * sizeof junk.hello));
    }
    assert_int_equal(node_connect(&cluster->nodes[1]), 0);
    assert_int_equal(node_finish(a), 0);
    assert_in_range(node_count_notices(a, "refused"), 2, 16);
    for (int i = 0; i < MUTE; i++)
        close(fds[i]);
}

/* Nothing accepts while a mesh runs, so strangers wait in the backlog, and may fill it. */
static void garbage_at_a_running_node_waits_and_is_cleared(void **state)
{
    enum { BACKLOG = 16 };
    struct cluster *cluster = cluster_of(state, 2);
    struct node *a = &cluster->nodes[0];
    struct node *b = &cluster->nodes[1];
    struct mesh_message message;
    cluster_run(cluster, node_connect);
    assert_int_equal(listen(a->config.listener->fd, BACKLOG), 0);
    int fds[BACKLOG + 1]; /* Linux takes one more than it was asked to */
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        uint64_t noise = random_next(&cluster->seed);
        fds[i] = call(cluster, &noise, i % 2 * sizeof noise);
    }
    assert_int_equal(mesh_send(b->mesh, 0, "", 0), 0);
    assert_int_equal(node_receive(a, &message), 1);

    cluster_leave(cluster);
    node_spawn(b, node_connect);
    nap(20 * NS_PER_MS); /* for b to find no room */
    assert_int_equal(node_connect(a), 0);
    assert_int_equal(node_finish(b), 0);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        close(fds[i]);
}

/* Node a dials nobody, so nothing is sent to the address that it is given for b. */
static void a_loopback_address_among_others_is_announced_once(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    struct node *a = &cluster->nodes[0];
    cluster->list[1].address = "192.0.2.1:7400";
    a->config.deadline = clock_now();
    for (int i = 0; i < 2; i++)
        assert_int_equal(node_join(a), -ETIMEDOUT);
    assert_int_equal(node_count_notices(a, "node b cannot reach it from another host"), 1);
}

static void a_caller_of_another_version_is_told_ours(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    struct node *a = &cluster->nodes[0];
    struct hello hello = { "weirnet", 99, ROLE_DIALLER, { 0 } };
    node_spawn(a, node_join);
    int fd = call(cluster, &hello, sizeof hello);
    assert_int_equal(recv(fd, &hello, sizeof hello, MSG_WAITALL), sizeof hello);
    assert_int_equal(hello.version, PROTOCOL_VERSION);
    node_await_notice(a, "it speaks protocol version 99");
    close(fd);
    eventfd_write(a->config.cancel_fd, 1);
    assert_int_equal(node_finish(a), -ECANCELED);
}

/* Plays node a to a dialling node b, and returns the connection after b's hello. */
static int answer(struct cluster *cluster, struct hello *hello)
{
    struct pollfd listener = { cluster->nodes[0].config.listener->fd, POLLIN, 0 };
    node_spawn(&cluster->nodes[1], node_join);
    assert_int_equal(poll(&listener, 1, PATIENCE / NS_PER_MS), 1);
    int fd = accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC);
    assert_int_equal(recv(fd, hello, sizeof *hello, MSG_WAITALL), sizeof *hello);
    hello->role = ROLE_LISTENER;
    return fd;
}

static void a_listener_of_another_version_fails_the_dialler(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    struct hello hello;
    int fd = answer(cluster, &hello);
    hello.version = 99;
    assert_int_equal(send(fd, &hello, sizeof hello, MSG_NOSIGNAL), sizeof hello);
    assert_int_equal(node_finish(&cluster->nodes[1]), -EPROTO);
    assert_contains(cluster->nodes[1].error.message, "it speaks protocol version 99");
    close(fd);
}

static void a_proof_hides_the_secret_and_cannot_be_reflected(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    struct node *b = &cluster->nodes[1];
    struct hello hello;
    char proof[sizeof(struct card) + 32];
    int fd = answer(cluster, &hello);
    assert_int_equal(send(fd, &hello, sizeof hello, MSG_NOSIGNAL), sizeof hello);
    assert_int_equal(recv(fd, proof, sizeof proof, MSG_WAITALL), sizeof proof);
    assert_null(memmem(proof, sizeof proof, b->config.secret, b->config.secret_length));
    assert_int_equal(send(fd, proof, sizeof proof, MSG_NOSIGNAL), sizeof proof);
    assert_int_equal(node_finish(b), -EACCES);
    close(fd);
}

/* The newer view lacks node c, so neither its list nor its numbers fit the older one. */
static void meet_across_views(struct cluster *cluster, struct node *older, struct node *newer)
{
    newer->config.view = 8;
    newer->config.node_count = 2;
    older->config.view = 7;
    uint64_t told = 0;
    older->config.newer_view = &told;
    node_spawn(newer, node_connect);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(node_join(older), -ESTALE);
        assert_contains(error_last()->message, "has view 8 of the cluster, and this node view 7");
    }
    assert_int_equal(told, 8);
    older->config.newer_view = NULL;
    if (older == &cluster->nodes[2])
        older = &cluster->nodes[1];
    older->config.view = 8;
    older->config.node_count = 2;
    assert_int_equal(node_connect(older), 0);
    assert_int_equal(node_finish(newer), 0);
    assert_int_equal(node_count_notices(newer, "refused"), 0);
}

static void a_listener_with_an_older_view_is_told_and_waited_for(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    meet_across_views(cluster, &cluster->nodes[0], &cluster->nodes[1]);
}

static void a_dialler_with_an_older_view_is_told_and_waited_for(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    meet_across_views(cluster, &cluster->nodes[1], &cluster->nodes[0]);
}

static void a_node_that_the_newer_view_lacks_is_told(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    meet_across_views(cluster, &cluster->nodes[2], &cluster->nodes[0]);
}

static void the_view_of_a_stranger_counts_for_nothing(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    struct node *a = &cluster->nodes[0];
    struct node *b = &cluster->nodes[1];
    struct mesh_config other_job = b->config;
    struct mesh_config other_secret = b->config;
    other_job.view = other_secret.view = 9;
    other_job.job[0]++;
    other_secret.secret_length--;
    node_spawn(a, node_connect);
    assert_int_equal(mesh_join(&other_job, &b->mesh), -EPROTO);
    assert_int_equal(mesh_join(&other_secret, &b->mesh), -EACCES);
    assert_int_equal(node_connect(b), 0);
    assert_int_equal(node_finish(a), 0);
}

static int await_break(struct node *node)
{
    for (int64_t deadline = clock_now() + PATIENCE; clock_now() < deadline; nap(NS_PER_MS))
        TRY(mesh_check(node->mesh));
    return 0;
}

static void any_thread_can_check_a_mesh_and_takes_no_message(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    struct node *a = &cluster->nodes[0];
    struct node *b = &cluster->nodes[1];
    struct mesh_message message;
    cluster_run(cluster, node_connect);
    assert_int_equal(mesh_check(a->mesh), 0);
    node_spawn(a, await_break);
    assert_int_equal(mesh_send(b->mesh, 0, "last", 5), 0);
    node_leave(b);
    assert_int_equal(node_finish(a), -ECONNRESET);
    assert_string_equal(a->error.message, "node b left");
    assert_int_equal(mesh_receive(a->mesh, &message), 1);
    assert_string_equal((char *)message.bytes, "last");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_listener_takes_only_whole_addresses),
        cmocka_unit_test(one_node_needs_no_listener_or_secret),
        cmocka_unit_test(bad_usage_is_refused),
        cmocka_unit_test(waiting_is_announced_once_and_can_be_given_up),
        cmocka_unit_test(a_node_may_listen_late),
        cmocka_unit_test(abandoned_joins_leave_no_trace),
        cmocka_unit_test(strangers_do_not_keep_a_node_out),
        cmocka_unit_test(garbage_at_a_running_node_waits_and_is_cleared),
        cmocka_unit_test(a_loopback_address_among_others_is_announced_once),
        cmocka_unit_test(a_caller_of_another_version_is_told_ours),
        cmocka_unit_test(a_listener_of_another_version_fails_the_dialler),
        cmocka_unit_test(a_proof_hides_the_secret_and_cannot_be_reflected),
        cmocka_unit_test(a_listener_with_an_older_view_is_told_and_waited_for),
        cmocka_unit_test(a_dialler_with_an_older_view_is_told_and_waited_for),
        cmocka_unit_test(a_node_that_the_newer_view_lacks_is_told),
        cmocka_unit_test(the_view_of_a_stranger_counts_for_nothing),
        cmocka_unit_test(any_thread_can_check_a_mesh_and_takes_no_message),
    };
    return run_variants((const char *[]){ "shm", NULL }, tests, COUNT_OF(tests));
}
