/* The choice of a transport, and what is particular to each. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "net/handover.h"
#include "net/listener.h"
#include "net/transport.h"
#include "tests/net/cluster.h"
#include "tests/net/traffic.h"

static void the_choice_follows_the_cards(void **state)
{
    const struct {
        const char *asked;
        bool one_host;
        enum rdma_kind a, b;
        const char *chosen, *said; /* no choice means a failure */
    } cases[] = {
        { "auto", true, RDMA_ROCE, RDMA_ROCE, "shm", "" },
        { "auto", false, RDMA_INFINIBAND, RDMA_INFINIBAND, "verbs", "" },
        { "auto", false, RDMA_ROCE, RDMA_SOFT_ROCE, "verbs", "using soft-RoCE" },
        { "auto", false, RDMA_ROCE, RDMA_NONE, "tcp", "node b has no usable RDMA device" },
        { "auto", false, RDMA_SOFT_ROCE, RDMA_INFINIBAND, "tcp", "node b is on InfiniBand" },
        { "tcp", true, RDMA_ROCE, RDMA_ROCE, "tcp", "" },
        { "shm", false, RDMA_NONE, RDMA_NONE, NULL, "nodes a and b are on different hosts" },
        { "verbs", false, RDMA_INFINIBAND, RDMA_ROCE, NULL, "node a is on InfiniBand" },
    };
    struct mesh_config config = cluster_of(state, 2)->nodes[0].config;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct member members[] = {
            { .card = { .rdma = cases[i].a } },
            { .card = { .rdma = cases[i].b, .host = { !cases[i].one_host } } },
        };
        struct transport transport;
        config.transport = cases[i].asked;
        int result = transport_choose(&config, members, &transport);
        assert_int_equal(result, cases[i].chosen ? 0 : -ENODEV);
        assert_contains(result ? error_last()->message : transport.slower, cases[i].said);
        if (result == 0) {
            assert_string_equal(transport.provider->name, cases[i].chosen);
            assert_int_equal(!transport.slower[0], !cases[i].said[0]);
        }
    }
}

static void auto_takes_shm_on_one_host(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    cluster->nodes[0].config.transport = cluster->nodes[1].config.transport = "auto";
    cluster_run(cluster, node_connect);
    assert_string_equal(mesh_transport(cluster->nodes[1].mesh), "shm");
    assert_int_equal(node_count_notices(&cluster->nodes[0], "slower"), 0);
}

/* The message depends on whether this host has a device; both name a way out. */
static void verbs_on_loopback_does_not_fall_back(void **state)
{
    struct node *node = &cluster_of(state, 2)->nodes[0];
    node->config.transport = "verbs";
    assert_int_equal(node_join(node), -ENODEV);
    assert_contains(error_last()->message, "cannot use transport verbs");
    assert_contains(error_last()->message, "or use transport");
}

/* As a container's filter does. It binds the calling thread and those that it starts. */
static int connect_without_uring(struct node *node)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (node->config.self ? ENOSYS : EPERM)),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = { COUNT_OF(rules), rules };
    if (node->config.self < 2 && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
                                  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)))
        return error_errno("cannot forbid io_uring");
    TRY(node_connect(node));
    return traffic_run(node, 4);
}

static void tcp_does_without_io_uring_and_says_so_once(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    cluster_add_all_pairs(cluster, 1 << 16);
    for (int round = 0; round < 2; round++) {
        cluster_run(cluster, connect_without_uring);
        cluster_leave(cluster);
    }
    assert_int_equal(node_count_notices(&cluster->nodes[0], "io_uring is forbidden"), 1);
    assert_int_equal(node_count_notices(&cluster->nodes[1], "io_uring is not available"), 1);

    setenv("WEIR_NO_URING", "1", 1);
    cluster->nodes[2].config.listener->told_caveat = false;
    cluster_run(cluster, node_connect);
    assert_int_equal(node_count_notices(&cluster->nodes[2], "WEIR_NO_URING is set"), 1);
}

static void expect_tcp_violation(const struct write *writes, size_t count, const char *reason)
{
    int pair[2];
    struct offer offer;
    struct arrival arrivals[ENDPOINT_SLOTS];
    struct endpoint *endpoint = test_calloc(1, tcp_provider.endpoint_size);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair), 0);
    *endpoint = (struct endpoint){ .inbound_bytes = 64, .outbound_bytes = 64, .socket = pair[0] };
    assert_int_equal(tcp_provider.open(endpoint, &offer), 0);
    assert_int_equal(write(pair[1], writes, count * sizeof *writes), count * sizeof *writes);
    close(pair[1]);
    int result = 0;
    while (result == 0)
        result = tcp_provider.poll(endpoint, arrivals);
    assert_int_equal(result, -EPROTO);
    assert_contains(error_last()->message, reason);
    tcp_provider.hang_up(endpoint);
    tcp_provider.close(endpoint);
    test_free(endpoint);
    close(pair[0]);
}

static void tcp_checks_every_header(void **state)
{
    (void)state;
    const struct write flood[ENDPOINT_SLOTS + 1] = { 0 };
    expect_tcp_violation(&(struct write){ 60, 8, 0 }, 1, "outside the rings");
    expect_tcp_violation(&(struct write){ UINT64_MAX, 8, 0 }, 1, "outside the rings");
    expect_tcp_violation(flood, COUNT_OF(flood), "without a slot");
}

static void a_handover_needs_its_token(void **state)
{
    (void)state;
    struct handover_address address;
    int pipe_ends[HANDOVER_FDS];
    int taken[HANDOVER_FDS];
    int listener = handover_listen(&address);
    struct handover_address guess = address;
    guess.token[0]++;
    assert_int_equal(pipe(pipe_ends), 0);
    assert_int_equal(handover_send(&guess, pipe_ends), 0);
    assert_int_equal(handover_send(&address, pipe_ends), 0);
    assert_int_equal(handover_receive(listener, &address, taken), 0);
    assert_int_equal(handover_receive(listener, &address, taken), 1);

    /* The pipe ends only if the refused copies were closed too. */
    close(pipe_ends[1]);
    close(taken[1]);
    struct pollfd end = { taken[0], POLLIN, 0 };
    assert_int_equal(poll(&end, 1, 0), 1);
    close(pipe_ends[0]);
    close(taken[0]);
    close(listener);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_choice_follows_the_cards),
        cmocka_unit_test(auto_takes_shm_on_one_host),
        cmocka_unit_test(verbs_on_loopback_does_not_fall_back),
        cmocka_unit_test(tcp_does_without_io_uring_and_says_so_once),
        cmocka_unit_test(tcp_checks_every_header),
        cmocka_unit_test(a_handover_needs_its_token),
    };
    return run_variants((const char *[]){ "tcp", NULL }, tests, COUNT_OF(tests));
}
