/* A frozen page keeps its contents while its owner writes on. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "state/space.h"
#include "tests/base/support.h"

enum { PAGES = 1500, LAST_WORD = PAGE_BYTES - 8 };

static struct pager pager;
static struct space space;

static int set_up(void **state)
{
    (void)state;
    pager_open(&pager, NULL);
    space_open(&space, &pager, (struct space_name){ 0 });
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    space_close(&space);
    pager_close(&pager);
    return 0;
}

static int by_frame(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

/* The owner never reads the frozen list. */
static void sort_frozen(void)
{
    if (pager.frozen.count)
        qsort(pager.frozen.list, pager.frozen.count, sizeof *pager.frozen.list, by_frame);
}

/* The writer's thread keeps the last word of each page, as a store would keep the page. */
static void *save(void *argument)
{
    uint64_t *saved = argument;
    sort_frozen();
    for (size_t i = 0; i < pager.frozen.count; i++) {
        const struct change *change = &pager.frozen.list[i];
        memcpy(&saved[change->page], change->frame + LAST_WORD, 8);
        pager_saved(&pager, change->frame);
        if (i % 256 == 0)
            sched_yield();
    }
    pager_saved_all(&pager);
    return NULL;
}

static void write_pages(uint64_t *seed, uint64_t *model)
{
    for (uint64_t writes = random_below(seed, 3 * PAGES); writes > 0; writes--) {
        while (pager_must_wait(&pager))
            sched_yield();
        uint64_t page = random_below(seed, PAGES), address = page * PAGE_BYTES + LAST_WORD;
        assert_int_equal(space_get(&space, address), model[page]);
        space_set(&space, address, model[page] = random_next(seed));
    }
}

static void the_writer_saves_the_state_at_the_freeze(void **state)
{
    (void)state;
    static uint64_t model[PAGES], at_freeze[PAGES], saved[PAGES];
    uint64_t seed = test_seed();
    for (int round = 0; round < 30; round++) {
        pthread_t writer;
        assert_ok(pager_freeze(&pager));
        memcpy(at_freeze, model, sizeof model);
        assert_int_equal(pthread_create(&writer, NULL, save, saved), 0);
        write_pages(&seed, model);
        pthread_join(writer, NULL);
        assert_memory_equal(saved, at_freeze, sizeof saved);
    }
    assert_false(pager_must_wait(&pager));
    assert_in_range(pager.frames, 1, PAGES);
}

static void a_slow_writer_is_backpressure(void **state)
{
    (void)state;
    for (uint64_t page = 0; page < PAGES; page++)
        space_set(&space, page * PAGE_BYTES, 1);
    assert_ok(pager_freeze(&pager));
    assert_int_equal(pager.frames, PAGES);
    sort_frozen();

    size_t copied = 0;
    for (; copied < PAGES && !pager_must_wait(&pager); copied++)
        space_set(&space, (uint64_t)pager.frozen.list[copied].page * PAGE_BYTES, 2);
    assert_in_range(copied, 1, PAGES - 1);
    assert_int_equal(pager.frames, PAGES + copied);
    for (size_t i = 0; i < PAGES; i++)
        assert_int_equal(pager.frozen.list[i].frame[0], 1);
    assert_fails(pager_freeze(&pager), EPROTO, "before the previous one was written");

    pager_saved(&pager, pager.frozen.list[9].frame);
    assert_false(pager_must_wait(&pager));
    assert_int_equal(pager.frames, PAGES + copied - 10);

    /* A page that is saved already is written in place. */
    const struct change last = pager.frozen.list[PAGES - 1];
    pager_saved(&pager, last.frame);
    assert_ptr_equal(space_write(&space, (uint64_t)last.page * PAGE_BYTES), last.frame);
    pager_saved_all(&pager);
    assert_ok(pager_freeze(&pager));
    assert_int_equal(pager.frames, PAGES);
    assert_int_equal(pager.frozen.count, copied + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_writer_saves_the_state_at_the_freeze, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_slow_writer_is_backpressure, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
