/* Nodes as processes that are killed and frozen. As under `--nodes`, listeners stay open. */
#include <dlfcn.h>
#include <rdma/rdma_cma.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "tests/net/cluster.h"
#include "tests/net/traffic.h"

enum { NODES = 3, NOBODY = 65534 };

/* What a node shows to the test, in shared memory. */
struct report {
    _Atomic uint64_t working; /* the newest incarnation in which its channels all worked */
    _Atomic uint64_t losses;  /* how often it found a started mesh broken */
    char first_loss[256];     /* valid once `losses` is not 0 */
    _Atomic bool hold, held;  /* it is to wait before it makes a queue pair; it does so now */
};

static struct report *own_report; /* in a node's process */

/* Stands before librdmacm's, to stop a node between a request and its answer. */
int rdma_create_qp(struct rdma_cm_id *id, struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
    for (; own_report && own_report->hold; nap(NS_PER_MS))
        own_report->held = true;
    __typeof__(&rdma_create_qp) real = dlsym(RTLD_NEXT, "rdma_create_qp");
    return real(id, pd, qp_init_attr);
}

struct family {
    struct cluster *cluster;
    struct report *reports;
    pid_t pids[NODES];
};

/* Checks the channels, and then idles until the mesh breaks. */
static int work(struct node *node, struct report *report)
{
    struct mesh_message message;
    TRY(traffic_run(node, 3));
    report->working = mesh_incarnation(node->mesh);
    return node_receive(node, &message);
}

static int live(struct node *node, struct report *report)
{
    for (;;) {
        node->config.incarnation = MAX(node->config.incarnation, report->working);
        TRY(node_connect(node));
        if (work(node, report) != -ECONNRESET)
            return error_code();
        if (!report->losses)
            snprintf(report->first_loss, sizeof report->first_loss, "%.250s",
                     error_last()->message);
        report->losses++;
    }
}

static void start(struct family *family, int index)
{
    pid_t pid = family->pids[index] = fork();
    assert_true(pid >= 0);
    if (pid > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    own_report = &family->reports[index];
    live(&family->cluster->nodes[index], own_report);
    fprintf(stderr, "node %d failed: %s\n", index, error_last()->message);
    _exit(1);
}

static void end(struct family *family, int index)
{
    int status;
    assert_int_equal(kill(family->pids[index], SIGKILL), 0);
    assert_int_equal(waitpid(family->pids[index], &status, 0), family->pids[index]);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static struct family start_family(void **state, int64_t silence_limit)
{
    struct family family = { .cluster = cluster_of(state, NODES) };
    family.reports = mmap(NULL, NODES * sizeof *family.reports, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(family.reports, MAP_FAILED);
    cluster_add_all_pairs(family.cluster, 1024);
    for (int i = 0; i < NODES; i++) {
        family.cluster->nodes[i].config.silence_limit = silence_limit;
        start(&family, i);
    }
    return family;
}

static void end_family(struct family *family)
{
    for (int i = 0; i < NODES; i++)
        end(family, i);
    munmap(family->reports, NODES * sizeof *family->reports);
}

/* Waits until all work in one incarnation later than `before`, and returns it. */
static uint64_t await_working(const struct family *family, uint64_t before)
{
    for (int64_t deadline = clock_now() + PATIENCE;; nap(NS_PER_MS)) {
        uint64_t first = family->reports[0].working;
        int agreed = 0;
        for (int i = 0; i < NODES; i++)
            agreed += family->reports[i].working == first;
        if (agreed == NODES && first > before)
            return first;
        assert_true(clock_now() < deadline);
    }
}

static void expect_loss(const struct family *family, int victim, const char *how)
{
    char expected[64];
    snprintf(expected, sizeof expected, "lost node %s: %s", family->cluster->list[victim].name,
             how);
    for (int i = 0; i < NODES; i++) {
        if (i == victim)
            continue;
        for (int64_t deadline = clock_now() + PATIENCE; !family->reports[i].losses; nap(NS_PER_MS))
            assert_true(clock_now() < deadline);
        assert_contains(family->reports[i].first_loss, expected);
    }
}

/* With no limit on silence, only the death itself can break the mesh. */
static void a_death_is_noticed_without_heartbeats(void **state)
{
    struct family family = start_family(state, NEVER);
    int victim = (int)random_below(&family.cluster->seed, NODES);
    uint64_t incarnation = await_working(&family, 0);
    end(&family, victim);
    expect_loss(&family, victim, "");
    start(&family, victim);
    await_working(&family, incarnation);
    end_family(&family);
}

static void a_frozen_node_is_lost_and_rejoins_when_it_wakes(void **state)
{
    struct family family = start_family(state, cluster_short_limit(*state));
    int victim = (int)random_below(&family.cluster->seed, NODES);
    uint64_t incarnation = await_working(&family, 0);
    assert_int_equal(kill(family.pids[victim], SIGSTOP), 0);
    expect_loss(&family, victim, "silent for");
    assert_int_equal(kill(family.pids[victim], SIGCONT), 0);
    await_working(&family, incarnation);
    end_family(&family);
}

static void joining_converges_whenever_nodes_die(void **state)
{
    int64_t began = clock_now();
    struct family family = start_family(state, NEVER);
    uint64_t *seed = &family.cluster->seed;
    uint64_t incarnation = await_working(&family, 0);
    /* Deaths are spread over the time that a start takes here, so as to hit each of its steps. */
    uint64_t start_time = (uint64_t)MIN(clock_now() - began, NS_PER_SECOND);
    for (int round = 0; round < 5; round++) {
        for (int death = 0; death < 6; death++) {
            int victim = (int)random_below(seed, NODES);
            nap((int64_t)random_below(seed, start_time));
            end(&family, victim);
            incarnation = family.reports[victim].working;
            start(&family, victim);
        }
        await_working(&family, incarnation);
    }
    end_family(&family);
}

/* Node a only ever answers. Its callers die while it is about to. */
static void a_withdrawn_request_is_a_lost_node(void **state)
{
    struct family family = start_family(state, NEVER);
    uint64_t incarnation = await_working(&family, 0);
    family.reports[0].hold = true;
    end(&family, 1);
    start(&family, 1);
    for (int64_t deadline = clock_now() + PATIENCE; !family.reports[0].held; nap(NS_PER_MS))
        assert_true(clock_now() < deadline);
    end(&family, 1);
    end(&family, 2);
    nap(200 * NS_PER_MS); /* for their kernel to withdraw the requests */
    family.reports[0].hold = false;
    start(&family, 1);
    start(&family, 2);
    await_working(&family, incarnation);
    end_family(&family);
}

static int connect_with_little_locked_memory(struct node *node)
{
    if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 1 << 20, 1 << 20 }) ||
        (geteuid() == 0 && setuid(NOBODY)))
        return error_errno("cannot drop privileges");
    return node_connect(node);
}

/* Only verbs locks memory, and it says how to get more. */
static void the_memlock_limit_is_met_or_named(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    bool locks = strcmp(cluster->transport, "verbs") == 0;
    pid_t pids[2];
    cluster_add_all_pairs(cluster, 4 << 20);
    for (int i = 0; i < 2; i++) {
        pids[i] = fork();
        assert_true(pids[i] >= 0);
        if (pids[i] > 0)
            continue;
        int result = connect_with_little_locked_memory(&cluster->nodes[i]);
        bool named = result == -ENOMEM && strstr(error_last()->message, "ulimit -l");
        bool expected = locks ? named : result == 0;
        if (!expected)
            fprintf(stderr, "node %d: %s\n", i, result ? error_last()->message : "connected");
        node_leave(&cluster->nodes[i]);
        _exit(!expected);
    }
    for (int i = 0; i < 2; i++) {
        int status;
        assert_int_equal(waitpid(pids[i], &status, 0), pids[i]);
        assert_int_equal(status, 0);
    }
}

int main(void)
{
    const char *const variants[] = { "shm", "tcp", "tcp-plain", "verbs", NULL };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_death_is_noticed_without_heartbeats),
        cmocka_unit_test(a_frozen_node_is_lost_and_rejoins_when_it_wakes),
        cmocka_unit_test(joining_converges_whenever_nodes_die),
        cmocka_unit_test(the_memlock_limit_is_met_or_named),
    };
    const struct CMUnitTest verbs_tests[] = {
        cmocka_unit_test(a_withdrawn_request_is_a_lost_node),
    };
    int failed = run_variants(variants, tests, COUNT_OF(tests));
    return failed | run_variants((const char *[]){ "verbs", NULL }, verbs_tests, 1);
}
