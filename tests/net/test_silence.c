/* How soon silence is noticed, on a clock of the test's own; and silence while nodes connect. */
#include "net/pulse.h"
#include "net/wait.h"
#include "tests/net/cluster.h"

#define LIMIT (2 * NS_PER_SECOND)

/* Sleeps as the mesh thread does, hears node 1 once, and returns when its time is up. */
static int64_t time_of_loss(int64_t last_heard)
{
    struct pulse pulse = pulse_begin(LIMIT, LIMIT, 0);
    for (int64_t now = 0;;) {
        pulse_advance(&pulse, now);
        if (now == last_heard)
            pulse_hear(&pulse, 1);
        if (pulse_check(&pulse, 1) < 0)
            return now;
        int64_t deadline = pulse_deadline(&pulse, node_bit(1));
        now = now < last_heard ? MIN(deadline, last_heard) : deadline;
    }
}

static void a_node_is_lost_exactly_one_limit_after_its_last_frame(void **state)
{
    (void)state;
    for (int64_t heard = 0; heard < LIMIT; heard += 7 * NS_PER_MS)
        assert_int_equal(time_of_loss(heard), heard + LIMIT);
    assert_string_equal(error_last()->message, "silent for 2000 ms");
}

static void a_pause_of_the_listener_is_not_silence(void **state)
{
    (void)state;
    struct pulse pulse = pulse_begin(LIMIT, LIMIT, 0);
    assert_true(pulse_advance(&pulse, 100 * LIMIT));
    assert_int_equal(pulse_check(&pulse, 1), 0);
}

static void set_short_limits(struct cluster *cluster)
{
    for (int i = 0; i < cluster->count; i++)
        cluster->nodes[i].config.silence_limit = cluster_short_limit(cluster);
}

static int start(struct node *node)
{
    return mesh_start(node->mesh, NULL, 0);
}

/* Its kernel keeps the connections up. Node a waits as long as b does, and is not to be blamed. */
static void a_node_that_freezes_after_joining_is_lost(void **state)
{
    struct cluster *cluster = cluster_of(state, 3);
    set_short_limits(cluster);
    cluster->nodes[1].config.silence_limit *= 2;
    cluster_run(cluster, node_join);
    node_spawn(&cluster->nodes[0], start);
    node_spawn(&cluster->nodes[1], start);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(node_finish(&cluster->nodes[i]), -ECONNRESET);
        assert_contains(cluster->nodes[i].error.message, "lost node c: silent for");
    }
}

static int64_t connect_from;

static int connect_slowly(struct endpoint *endpoint, const struct offer *theirs)
{
    return clock_now() < connect_from ? 0 : tcp_provider.connect(endpoint, theirs);
}

/* As when a subnet manager takes its time. */
static void a_slow_connection_is_not_silence(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    static struct provider slow;
    slow = tcp_provider;
    slow.connect = connect_slowly;
    cluster->nodes[1].config.provider = &slow;
    set_short_limits(cluster);
    cluster_run(cluster, node_join);
    connect_from = clock_now() + 2 * cluster_short_limit(cluster);
    cluster_run(cluster, start);
}

static int refusals_left;

static int connect_at_last(struct endpoint *endpoint, const struct offer *theirs)
{
    return refusals_left-- > 0 ? error_set(ECONNRESET, "no route")
                               : tcp_provider.connect(endpoint, theirs);
}

static void a_fabric_that_keeps_failing_is_announced_once(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    static struct provider failing;
    failing = tcp_provider;
    failing.connect = connect_at_last;
    refusals_left = 10;
    cluster->nodes[1].config.provider = &failing;
    cluster_run(cluster, node_connect);
    assert_int_equal(
        node_count_notices(&cluster->nodes[1], "keep failing to connect: lost node a: no route"),
        1);
}

/* Node b would never give a up by itself, so this would hang. */
static void closing_waits_no_longer_than_the_least_limit(void **state)
{
    struct cluster *cluster = cluster_of(state, 2);
    set_short_limits(cluster);
    cluster->nodes[1].config.silence_limit = NEVER;
    fake_mute(cluster->fake, true);
    cluster_run(cluster, node_connect);
    node_leave(&cluster->nodes[1]);
    cluster_await_break(cluster);
    assert_contains(cluster->nodes[0].error.message, "lost node b: silent for");
}

int main(void)
{
    const struct CMUnitTest on_tcp[] = {
        cmocka_unit_test(a_node_is_lost_exactly_one_limit_after_its_last_frame),
        cmocka_unit_test(a_pause_of_the_listener_is_not_silence),
        cmocka_unit_test(a_node_that_freezes_after_joining_is_lost),
        cmocka_unit_test(a_slow_connection_is_not_silence),
        cmocka_unit_test(a_fabric_that_keeps_failing_is_announced_once),
    };
    const struct CMUnitTest on_fake[] = {
        cmocka_unit_test(closing_waits_no_longer_than_the_least_limit),
    };
    int failed = run_variants((const char *[]){ "tcp", NULL }, on_tcp, COUNT_OF(on_tcp));
    return failed | run_variants((const char *[]){ "fake", NULL }, on_fake, COUNT_OF(on_fake));
}
