/* What snapshots hold, and what they cost. */
#include <pthread.h>

#include "base/fault.h"
#include "tests/recovery/fixture.h"

static void a_restore_equals_the_model(void **state)
{
    (void)state;
    for (int life = 0; life < 12; life++) {
        advance((int)random_below(&seed, 5));
        uint64_t number = model_committed(&model);
        /* Checked only now, so most pages come in after later snapshots have reused places. */
        assert_ok(model_check(&model, number));
        model_change(&model, number + 100);
        if (random_below(&seed, 2))
            assert_ok(model_prepare(&model, &(struct commit_record){ .id = { 0, number + 1 } }));
        assert_ok(random_below(&seed, 2) ? restart() : model_restore(&model));
        assert_int_equal(model_committed(&model), number);
    }
}

static struct commit_record prepare_sixth(void)
{
    struct commit_record record = { .id = { 1, 6 }, .totals = { 99 }, .chosen_in = 2 };
    advance(5);
    model_change(&model, 6);
    assert_ok(model_prepare(&model, &record));
    model_close(&model);
    assert_ok(model_open(&model, &folder));
    return record;
}

static void a_prepared_part_can_be_chosen_later(void **state)
{
    (void)state;
    struct commit_record record = prepare_sixth();
    assert_ok(model_restore_to(&model, record, 0));
    assert_memory_equal(&history_newest(model_history(&model))->record, &record, sizeof record);
    assert_ok(restart());
    assert_ok(model_check(&model, 6));
}

static void a_prepared_part_is_not_taken_for_another_of_its_number(void **state)
{
    (void)state;
    struct choice later = { .newest = prepare_sixth() }, alien = later;
    later.newest.id.incarnation++;
    alien.newest.run++;
    assert_int_equal(shards_count(store_offer(model.store, &later).shards), 0);
    assert_int_equal(shards_count(store_offer(model.store, &alien).shards), 0);
    assert_ok(model_restore(&model));
    assert_ok(model_check(&model, 5));
}

static uint64_t pages_in_next_snapshot(void)
{
    uint64_t before = store_bytes_written(model.store);
    assert_ok(model_snapshot(&model));
    return (store_bytes_written(model.store) - before) / PAGE_BYTES;
}

static void a_snapshot_writes_only_what_changed(void **state)
{
    (void)state;
    assert_int_equal(pages_in_next_snapshot(), 0);
    write_large_space(1);
    assert_in_range(pages_in_next_snapshot(), MODEL_LARGE_PAGES, MODEL_LARGE_PAGES + 8);
    assert_int_equal(store_state_bytes(model.store), MODEL_LARGE_PAGES * PAGE_BYTES);
    assert_int_equal(pages_in_next_snapshot(), 0);

    assert_ok(restart());
    assert_int_equal(model.spaces[0].pager->frames, 0);
    assert_int_equal(space_get(&model.spaces[0], 5 * PAGE_BYTES), 1);
    space_set(&model.spaces[0], 300 * PAGE_BYTES, 2);
    assert_int_equal(model.spaces[0].pager->frames, 2);
    /* The page, two levels of its table, and the directory. */
    assert_int_equal(pages_in_next_snapshot(), 1 + 2 + 1);
}

static void *prepare_frozen(void *record)
{
    if (model_write(&model, record) < 0)
        return NULL;
    return store_commit(model.store, record) < 0 ? NULL : record;
}

static void the_stream_goes_on_during_a_snapshot(void **state)
{
    (void)state;
    advance(8);
    assert_ok(restart());
    model_change(&model, 9);
    for (uint64_t number = 9; number <= 20; number++) {
        struct commit_record record = { .id = { 2, number } };
        pthread_t writer;
        void *done;
        for (int i = 0; i < MODEL_PAGERS; i++)
            assert_ok(pager_freeze(&model.pagers[i]));
        assert_int_equal(pthread_create(&writer, NULL, prepare_frozen, &record), 0);
        model_change(&model, number + 1);
        pthread_join(writer, &done);
        assert_non_null(done);
    }
    assert_ok(model_check(&model, 21));
    assert_ok(restart());
    assert_ok(model_check(&model, 20));
}

static int fail_page_writes(enum fault_point point)
{
    return point == FAULT_PAGE_WRITE ? ENOSPC : 0;
}

static void a_failed_write_leaves_the_previous_snapshot(void **state)
{
    (void)state;
    advance(6);
    fault_hook = fail_page_writes;
    int result = model_advance(&model);
    fault_hook = NULL;
    assert_fails(result, ENOSPC, "pages-0000");
    assert_ok(restart());
    assert_int_equal(model_history(&model)->prepared.record.id.number, 0);
    assert_ok(model_check(&model, 6));
}

static void steps_out_of_order_are_refused(void **state)
{
    (void)state;
    struct commit_record first = { .id = { 1, 1 } }, second = { .id = { 1, 2 } };
    assert_fails(store_commit(model.store, &first), EPROTO, "out of order");
    assert_ok(model_prepare(&model, &first));
    assert_fails(model_prepare(&model, &second), EPROTO, "out of order");
    assert_fails(store_commit(model.store, &second), EPROTO, "not the one that was prepared");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_restore_equals_the_model),
        TEST(a_prepared_part_can_be_chosen_later),
        TEST(a_prepared_part_is_not_taken_for_another_of_its_number),
        TEST(a_snapshot_writes_only_what_changed),
        TEST(a_failed_write_leaves_the_previous_snapshot),
        TEST(the_stream_goes_on_during_a_snapshot),
        TEST(steps_out_of_order_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
