/* Which snapshots a folder keeps, going back to one, and the room that they take. */
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "recovery/view.h"
#include "tests/recovery/fixture.h"

static void keep(size_t count)
{
    model.keep = count;
    assert_ok(restart());
}

static int go_back(uint64_t number)
{
    return model_restore_to(&model, history_newest(model_history(&model))->record, number);
}

static uint64_t pages_on_disk(void)
{
    glob_t files;
    uint64_t bytes = 0;
    struct path pattern = path_in(&folder, "pages-*");
    assert_int_equal(glob(pattern.text, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(files.gl_pathv[i], &status), 0);
        bytes += (uint64_t)status.st_blocks * 512;
    }
    globfree(&files);
    return bytes / PAGE_BYTES;
}

static void every_kept_snapshot_stays_whole(void **state)
{
    (void)state;
    for (int life = 0; life < 12; life++) {
        size_t count = 1 + random_below(&seed, 5);
        keep(count);
        advance((int)(count + random_below(&seed, 6)));
        assert_int_equal(model_history(&model)->count, count);
        uint64_t newest = model_committed(&model), number = newest - random_below(&seed, count);
        if (newest > count)
            assert_fails(go_back(newest - count), EINVAL, "does not keep snapshot");
        assert_ok(go_back(number));
        assert_ok(restart());
        assert_int_equal(model_committed(&model), number);
        assert_ok(model_check(&model, number));
    }
}

static void places_are_reused(void **state)
{
    (void)state;
    keep(2);
    for (uint64_t round = 1; round <= 16; round++) {
        write_large_space(round);
        if (round % 5)
            assert_ok(model_snapshot(&model));
        else
            assert_ok(model_prepare(&model, &(struct commit_record){ .id = { 0, round + 100 } }));
        if (round % 5 == 0)
            assert_ok(restart());
    }
    assert_in_range(pages_on_disk(), 3 * MODEL_LARGE_PAGES, 3 * MODEL_LARGE_PAGES + 60);
}

static void dropped_state_gives_its_room_back(void **state)
{
    (void)state;
    enum { PAGES = 6000 };
    struct space extra;
    advance(3);
    space_open(&extra, &model.pagers[0], (struct space_name){ .owner = 99 });
    for (uint64_t page = 0; page < PAGES; page++)
        space_set(&extra, page * PAGE_BYTES, 1);
    advance(1);
    space_close(&extra);
    assert_true(pages_on_disk() > PAGES);

    assert_ok(restart());
    store_drop(model.store, 99);
    advance(2);
    assert_true(pages_on_disk() < PAGES / 4);
    assert_ok(restart());
    assert_int_equal(directory_pages_of(&store_image(model.store)->directory, 99), 0);
    assert_ok(model_check(&model, 6));
}

static void a_damaged_older_snapshot_is_given_up(void **state)
{
    (void)state;
    keep(3);
    advance(3);
    flip_byte(model_history(&model)->kept[1].directory.root.place, 0);
    assert_ok(restart());
    advance(1);
    assert_non_null(strstr(buffer_text(&model.notices), "only the older snapshot 2 had it"));
    assert_null(history_find(model_history(&model), 2));
    assert_ok(go_back(1));
    assert_ok(model_check(&model, 1));
}

static void an_older_snapshot_serves_when_the_newest_is_damaged(void **state)
{
    (void)state;
    keep(2);
    advance(5);
    flip_byte(history_newest(model_history(&model))->directory.root.place, 0);
    assert_fails(restart(), EBADMSG, "is damaged");
    assert_ok(go_back(4));
    advance(3);
    assert_ok(model_check(&model, 7));
}

static void advance_unchecked(void)
{
    struct commit_record record = { { store_contents(model.store)->incarnation,
                                      model_committed(&model) + 1 },
                                    .totals[TOTAL_UNCHECKED] = 1 };
    model_change(&model, record.id.number);
    assert_ok(model_prepare(&model, &record));
    assert_ok(store_commit(model.store, &record));
}

static void the_oldest_stays_until_the_restored_pages_are_checked(void **state)
{
    (void)state;
    keep(2);
    advance(5);
    for (int i = 0; i < 6; i++) {
        if (i % 3 == 0)
            assert_ok(restart());
        advance_unchecked();
    }
    assert_int_equal(model_history(&model)->count, 3);
    assert_ok(go_back(4));
    assert_ok(model_check(&model, 4));
    advance_unchecked();
    advance_unchecked();
    advance(1);
    assert_int_equal(model_history(&model)->count, 2);
    assert_null(history_find(model_history(&model), 4));
}

static void a_reader_holds_its_snapshot_while_the_job_goes_on(void **state)
{
    (void)state;
    advance(5);
    model_close(&model);
    struct view *view = view_open(folder.text);
    assert_non_null(view);
    assert_int_equal(history_newest(&view->contents.history)->record.id.number, 5);
    view_hold(view, 5, 5);
    assert_ok(restart());
    advance(12);
    assert_int_equal(model_history(&model)->count, 2);
    assert_ok(go_back(5));
    assert_ok(model_check(&model, 5));
    advance(2);
    view_close(view);
    advance(1);
    assert_int_equal(model_history(&model)->count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_kept_snapshot_stays_whole),
        TEST(places_are_reused),
        TEST(dropped_state_gives_its_room_back),
        TEST(a_damaged_older_snapshot_is_given_up),
        TEST(an_older_snapshot_serves_when_the_newest_is_damaged),
        TEST(the_oldest_stays_until_the_restored_pages_are_checked),
        TEST(a_reader_holds_its_snapshot_while_the_job_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
