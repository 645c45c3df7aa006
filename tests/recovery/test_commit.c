/*
 * The commit protocol over a real mesh and real stores. The test's thread is every node's
 * coordinator, and lets them take steps in a seeded order. Each store has a state of its own here;
 * test_replicas.c shares one among them.
 */
#include <string.h>

#include "recovery/commit.h"
#include "tests/net/cluster.h"
#include "tests/recovery/model.h"

enum { NODES = 3 };

static struct member {
    struct path folder;
    struct model model;
    struct commit commit;
    enum commit_order order; /* the latest */
    uint64_t back_to;
    bool has_run;
} members[NODES];

static struct cluster *cluster;
static struct roster roster;
static struct standing standings[NODES];
static uint64_t published; /* the newest snapshot that any node was told to publish */

static void open_store(int node)
{
    struct member *member = &members[node];
    model_close(&member->model);
    assert_ok(model_open(&member->model, &member->folder));
}

static void begin(void **state, int stores)
{
    cluster = cluster_of(state, NODES);
    published = 0;
    for (int i = 0; i < NODES; i++) {
        model_close(&members[i].model);
        members[i].back_to = members[i].has_run = 0;
        members[i].model.keep = 3;
        members[i].folder = scratch_folder();
        members[i].model.seed = random_next(&cluster->seed);
        if (i < stores)
            open_store(i);
    }
}

static void join(void)
{
    cluster_leave(cluster);
    roster = (struct roster){ 0 };
    for (int i = 0; i < NODES; i++) {
        struct store *store = members[i].model.store;
        standings[i] = store ? choice_standing(store_contents(store)) : (struct standing){ 0 };
        standings[i].back_to = members[i].back_to;
        standings[i].has_run = members[i].has_run;
        roster_add(&roster, cluster->list[i].name, standings[i].writer);
        cluster->nodes[i].config.incarnation = store ? store_incarnation(store) : 0;
        members[i].order = ORDER_NONE;
    }
    cluster_run(cluster, node_connect);
}

static int offer(int node, int64_t interval)
{
    struct commit_config config = {
        cluster->nodes[node].mesh, members[node].model.store, &roster, &roster, node,
        .interval = interval
    };
    return commit_begin(&members[node].commit, &config, standings);
}

static int await_order(int node)
{
    int result = 0;
    for (int64_t deadline = clock_now() + PATIENCE; !result && clock_now() < deadline; nap(50000))
        result = commit_next(&members[node].commit);
    return result;
}

static void choose(int64_t interval)
{
    join();
    for (int i = 0; i < NODES; i++)
        assert_ok(offer(i, interval));
    for (int i = 0; i < NODES; i++) {
        struct member *member = &members[i];
        assert_int_equal(await_order(i), ORDER_RESTORE);
        assert_true(snapshot_same(member->commit.newest.id, members[0].commit.newest.id));
        if (member->model.store)
            assert_ok(model_choose(&member->model, &member->commit.choice, i));
    }
}

static void start(int64_t interval)
{
    choose(interval);
    for (int i = 0; i < NODES; i++) {
        struct member *member = &members[i];
        if (member->model.store) {
            model_attach(&member->model);
            assert_true(member->commit.newest.id.number >= published);
            assert_ok(model_check(&member->model, member->commit.newest.id.number));
        }
        assert_ok(commit_willing(&member->commit, 0));
    }
}

/* Its output is about to be touched, so no node may still be free to choose otherwise. */
static void run(struct member *member)
{
    for (int i = 0; member->model.store && i < NODES; i++)
        assert_int_equal(store_contents(members[i].model.store)->incarnation,
                         member->commit.newest.chosen_in);
    assert_ok(commit_whole(&member->commit, false));
}

static void cut(struct member *member)
{
    struct snapshot_id id = member->commit.record.id;
    assert_int_equal(id.number, member->commit.newest.id.number + 1);
    if (member->model.store) {
        model_change(&member->model, id.number);
        assert_ok(model_prepare(&member->model, &member->commit.record));
    }
    uint64_t totals[RECORD_TOTALS] = { 1, [TOTAL_UNCHECKED - 1] = id.number };
    assert_ok(commit_prepared(&member->commit, totals));
}

static void publish(struct member *member)
{
    const struct commit_record *record = &member->commit.record;
    assert_int_equal(record->totals[0], NODES);
    assert_int_equal(record->totals[TOTAL_UNCHECKED - 1], NODES * record->id.number);
    for (int i = 0; member->model.store && i < NODES; i++) {
        const struct history *stored = model_history(&members[i].model);
        assert_true(snapshot_same(history_newest(stored)->record.id, record->id));
    }
    published = record->id.number;
    assert_ok(commit_published(&member->commit));
}

/* Lets some node carry out its next order. */
static void step(void)
{
    for (int64_t deadline = clock_now() + PATIENCE; clock_now() < deadline; nap(50000)) {
        struct member *member = &members[random_below(&cluster->seed, NODES)];
        int order = commit_next(&member->commit);
        assert_ok(order);
        if (order == ORDER_NONE)
            continue;
        assert_int_equal(order == ORDER_PUBLISH, member->order == ORDER_CUT);
        member->order = order;
        if (order == ORDER_RUN)
            run(member);
        if (order == ORDER_CUT)
            cut(member);
        if (order == ORDER_PUBLISH)
            publish(member);
        return;
    }
    fail_msg("no node has an order");
}

static void step_until_all(enum commit_order order)
{
    for (int i = 0; i < NODES; i++)
        while (members[i].order != order)
            step();
}

static void a_crash_at_any_step_loses_nothing_that_was_published(void **state)
{
    begin(state, NODES);
    for (int steps = 0; steps < 24; steps++) {
        start(0);
        for (int i = 0; i < steps; i++)
            step();
        /* One node is started again, and the others roll back in place. */
        open_store((int)random_below(&cluster->seed, NODES));
        if (steps % 3 == 0) { /* this restart is itself cut short */
            choose(0);
            assert_ok(store_settle(members[random_below(&cluster->seed, NODES)].model.store));
        }
    }
    start(0);
    assert_true(published > 0);
}

/* Were the others to start without that node, and choose the older record, they must overrule it.
 */
static void a_record_on_one_node_costs_all_an_incarnation_number(void **state)
{
    begin(state, NODES);
    start(0);
    step_until_all(ORDER_CUT);
    assert_ok(store_commit(members[2].model.store, &members[2].commit.record));
    choose(0);
    assert_int_equal(members[0].commit.newest.id.number, 1);
    open_store(0);
    assert_int_equal(store_incarnation(members[0].model.store), 2);
    assert_int_equal(store_contents(members[0].model.store)->incarnation, 1);
}

static void an_order_out_of_turn_is_refused(void **state)
{
    begin(state, 0);
    for (uint64_t kind = 0; kind < 14; kind++) {
        choose(NEVER);
        assert_ok(mesh_send(cluster->nodes[kind % 2 * 2].mesh, 1, &kind, sizeof kind));
        assert_fails(await_order(1), EPROTO, "out of turn");
    }
}

static void stop_by(int node)
{
    start(NEVER);
    assert_ok(commit_stop(&members[node].commit));
    step_until_all(ORDER_END);
}

static void finish(void)
{
    start(NEVER);
    for (int i = 0; i < NODES; i++)
        assert_ok(commit_drained(&members[i].commit));
    step_until_all(ORDER_END);
    assert_int_equal(members[1].commit.newest.ending, ENDING_FINISHED);
}

static void a_stopped_job_resumes_and_a_finished_one_does_not(void **state)
{
    begin(state, NODES);
    start(NEVER);
    step_until_all(ORDER_RUN);
    assert_int_equal(commit_deadline(&members[0].commit), NEVER);
    assert_ok(commit_drained(&members[0].commit));
    assert_ok(commit_drained(&members[2].commit));
    assert_ok(commit_stop(&members[2].commit));
    step_until_all(ORDER_END);
    assert_int_equal(members[1].commit.newest.ending, ENDING_STOPPED);
    finish();
    assert_int_equal(published, 2);

    start(0);
    for (int i = 0; i < 2 * NODES; i++)
        step();
    for (int i = 0; i < NODES; i++)
        assert_int_equal(members[i].order, ORDER_END);
}

static void want(uint64_t number)
{
    for (int i = 0; i < NODES; i++)
        members[i].back_to = number;
}

static void going_back_is_decided_once_any_node_has_recorded_it(void **state)
{
    begin(state, NODES);
    for (int i = 0; i < 4; i++)
        stop_by(0);
    want(1);
    join();
    for (int i = 0; i < NODES; i++)
        assert_ok(offer(i, NEVER));
    assert_fails(await_order(0), EINVAL, "does not keep snapshot 1; it has 2, 3, 4");
    want(2);
    members[1].back_to = 0;
    join();
    assert_fails(offer(0, NEVER), EINVAL, "the same --from-snapshot");

    want(2);
    choose(NEVER);
    assert_int_equal(members[0].commit.newest.id.number, 2);
    want(0);
    start(NEVER);
    assert_int_equal(members[0].commit.newest.id.number, 4);

    want(2);
    choose(NEVER);
    assert_ok(store_settle(members[2].model.store));
    want(0);
    published = 2;
    stop_by(0);
    assert_int_equal(published, 3);

    /* One node is started again with its old command, while the others roll back. */
    want(2);
    members[0].has_run = true;
    start(NEVER);
    assert_int_equal(members[1].commit.newest.id.number, 3);
}

static void a_job_ends_without_stores(void **state)
{
    begin(state, 0);
    finish();
    assert_int_equal(published, 1);
}

static void all_nodes_have_a_store_or_none(void **state)
{
    begin(state, NODES - 1);
    join();
    for (int i = 0; i < NODES; i++)
        assert_fails(offer(i, NEVER), EINVAL, "only some nodes have a state folder");
}

static void a_folder_of_another_run_is_refused(void **state)
{
    begin(state, NODES);
    stop_by(0);
    struct path other = members[2].folder;
    for (int i = 0; i < NODES; i++) {
        members[i].folder = scratch_folder();
        open_store(i);
    }
    published = 0;
    stop_by(0);
    members[2].folder = other;
    open_store(2);
    join();
    for (int i = 0; i < NODES; i++)
        assert_fails(offer(i, NEVER), EBADMSG, "not from the same run");
}

static void different_inputs_fail_every_node(void **state)
{
    begin(state, 0);
    choose(NEVER);
    for (int i = 0; i < NODES; i++)
        assert_ok(commit_willing(&members[i].commit, 1 + (i == 2)));
    assert_fails(await_order(0), EINVAL, "different input files");
    assert_false(members[0].commit.failed_elsewhere);
    commit_fail(&members[0].commit, error_last());
    node_leave(&cluster->nodes[0]);
    for (int i = 1; i < NODES; i++) {
        error_record(EIO, "an older error");
        assert_fails(await_order(i), EINVAL, "different input files");
        assert_true(members[i].commit.failed_elsewhere);
    }
}

static void a_node_that_leaves_breaks_the_round(void **state)
{
    begin(state, 0);
    start(NEVER);
    step_until_all(ORDER_RUN);
    node_leave(&cluster->nodes[1]);
    assert_fails(await_order(0), ECONNRESET, "node b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_at_any_step_loses_nothing_that_was_published),
        cmocka_unit_test(a_record_on_one_node_costs_all_an_incarnation_number),
        cmocka_unit_test(an_order_out_of_turn_is_refused),
        cmocka_unit_test(a_stopped_job_resumes_and_a_finished_one_does_not),
        cmocka_unit_test(going_back_is_decided_once_any_node_has_recorded_it),
        cmocka_unit_test(a_job_ends_without_stores),
        cmocka_unit_test(all_nodes_have_a_store_or_none),
        cmocka_unit_test(a_folder_of_another_run_is_refused),
        cmocka_unit_test(different_inputs_fail_every_node),
        cmocka_unit_test(a_node_that_leaves_breaks_the_round),
    };
    int result = run_variants((const char *const[]){ "shm", NULL }, tests, COUNT_OF(tests));
    for (int i = 0; i < NODES; i++)
        model_close(&members[i].model);
    return result;
}
