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
            assert_ok(model_prepare(&model, (struct snapshot_id){ 0, number + 1 }));
        assert_ok(random_below(&seed, 2) ? restart() : model_restore(&model));
        assert_int_equal(model_committed(&model), number);
    }
}

static void a_prepared_part_can_be_chosen_later(void **state)
{
    (void)state;
    struct commit_record record = { .id = { 1, 6 }, .totals = { 99 } };
    advance(5);
    model_change(&model, 6);
    assert_ok(model_prepare(&model, record.id));
    assert_ok(restart());
    assert_ok(model_check(&model, 5));

    struct commit_record other = { .id = { 2, 6 } };
    assert_fails(model_restore_to(&model, other, 0), EBADMSG, "lacks its part of snapshot 6");
    assert_ok(model_restore_to(&model, record, 0));
    assert_ok(restart());
    assert_ok(model_check(&model, 6));
    assert_memory_equal(&history_newest(model_history(&model))->record, &record, sizeof record);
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
    struct pager *pagers[] = { &model.pagers[0], &model.pagers[1] };
    if (store_prepare(model.store, ((struct commit_record *)record)->id, pagers, 2) < 0)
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
    assert_fails(store_prepare(model.store, (struct snapshot_id){ 1, 7 }, NULL, 0), EPROTO,
                 "out of order");
    assert_ok(restart());
    assert_int_equal(model_history(&model)->prepared_id.number, 0);
    assert_ok(model_check(&model, 6));
}

static void steps_out_of_order_are_refused(void **state)
{
    (void)state;
    struct commit_record first = { .id = { 1, 1 } }, second = { .id = { 1, 2 } };
    assert_fails(store_commit(model.store, &first), EPROTO, "out of order");
    assert_ok(model_prepare(&model, first.id));
    assert_fails(model_prepare(&model, second.id), EPROTO, "out of order");
    assert_fails(store_commit(model.store, &second), EPROTO, "not the one that was prepared");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_restore_equals_the_model),
        TEST(a_prepared_part_can_be_chosen_later),
        TEST(a_snapshot_writes_only_what_changed),
        TEST(a_failed_write_leaves_the_previous_snapshot),
        TEST(the_stream_goes_on_during_a_snapshot),
        TEST(steps_out_of_order_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
