/* The thread that brings in a restored snapshot, alone and beside the owners of its pages. */
#include <sched.h>

#include "tests/recovery/fixture.h"

static struct waker unarmed;

static int await_prefetch(void)
{
    int result;
    while ((result = store_check(model.store)) == 0)
        sched_yield();
    return result;
}

static void empty_the_files(void)
{
    struct path path;
    for (int i = 0; path_format(&path, "%s/pages-%05d", folder.text, i) == 0; i++)
        if (truncate(path.text, 0) < 0)
            break;
}

static void after_a_prefetch_no_page_is_read(void **state)
{
    (void)state;
    advance(10);
    assert_ok(restart());
    assert_ok(store_prefetch(model.store, &unarmed));
    assert_ok(await_prefetch());
    empty_the_files();
    assert_ok(model_check(&model, 10));
}

static void it_races_with_snapshots_that_reuse_places(void **state)
{
    (void)state;
    advance(10);
    for (int life = 0; life < 25; life++) {
        assert_ok(model_restore(&model));
        advance((int)random_below(&seed, 4)); /* as if the thread were slow to start */
        assert_ok(store_prefetch(model.store, &unarmed));
        advance((int)random_below(&seed, 3));
        if (life % 3 == 0)
            continue; /* a rollback in the middle of it */
        assert_ok(model_check(&model, model_committed(&model)));
        assert_ok(await_prefetch());
    }
}

static void it_finds_damage_that_nobody_has_touched(void **state)
{
    (void)state;
    write_large_space(1);
    assert_ok(model_snapshot(&model));
    flip_byte(place_at(1, 7), 100);
    assert_ok(restart());
    assert_ok(store_prefetch(model.store, &unarmed));
    assert_fails(await_prefetch(), EBADMSG, "pages-00001: page 7 of");

    assert_ok(restart());
    store_drop(model.store, model.spaces[0].name.owner);
    assert_ok(store_prefetch(model.store, &unarmed));
    assert_ok(await_prefetch());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(after_a_prefetch_no_page_is_read),
        TEST(it_races_with_snapshots_that_reuse_places),
        TEST(it_finds_damage_that_nobody_has_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
