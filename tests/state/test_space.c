/* Spaces against an array of bytes, and over an archive. */
#include <string.h>

#include "state/space.h"
#include "tests/base/support.h"

static void a_space_acts_as_an_array(void **state)
{
    (void)state;
    enum { BYTES = 40 * PAGE_BYTES, PIECE_MAX = 3 * PAGE_BYTES };
    static char model[BYTES], piece[PIECE_MAX];
    uint64_t seed = test_seed();
    struct pager pager;
    struct space space;
    pager_open(&pager, NULL);
    space_open(&space, &pager, (struct space_name){ 0 });
    for (int step = 0; step < 3000; step++) {
        size_t length = 1 + random_below(&seed, step % 4 ? 20 : PIECE_MAX);
        uint64_t at = random_below(&seed, BYTES - length);
        space_load(&space, at, piece, length);
        assert_memory_equal(piece, model + at, length);
        assert_true(space_equals(&space, at, piece, length));
        piece[random_below(&seed, length)] ^= 1;
        assert_false(space_equals(&space, at, piece, length));
        random_bytes(&seed, model + at, length);
        space_store(&space, at, model + at, length);
    }
    assert_ok(pager_check(&pager));
    space_close(&space);
    pager_close(&pager);
}

static void only_changed_pages_are_frozen(void **state)
{
    (void)state;
    struct pager pager;
    struct space space;
    pager_open(&pager, NULL);
    space_open(&space, &pager, (struct space_name){ 0 });
    assert_true(space_is_blank(&space));
    for (uint64_t word = 0; word < 10 * PAGE_BYTES / 8; word++)
        space_set(&space, word * 8, 5);
    assert_false(space_is_blank(&space));
    assert_ok(pager_freeze(&pager));
    assert_int_equal(pager.frozen.count, 10);
    pager_saved_all(&pager);

    uint64_t same = 5, other = 6;
    assert_int_equal(space_get(&space, 20 * PAGE_BYTES), 0);
    space_store(&space, 2 * PAGE_BYTES, &same, 8);
    space_store(&space, 3 * PAGE_BYTES, &other, 8);
    assert_ok(pager_freeze(&pager));
    assert_int_equal(pager.frozen.count, 1);
    assert_int_equal(pager.frozen.list[0].page, 3);
    space_close(&space);
    pager_close(&pager);
}

/* Holds the spaces of owner 1, in which each page is filled with its number. */
enum { DAMAGED_PAGE = 9 };
static int loads;

static char *fetch(struct stored_space *stored, uint32_t page, struct frames *frames)
{
    (void)stored;
    loads++;
    if (page != DAMAGED_PAGE)
        return memset(frames_take(frames), (int)page, PAGE_BYTES);
    error_record(EBADMSG, "page %u is damaged", page);
    return NULL;
}

static struct stored_space *find(struct archive *archive, struct space_name name)
{
    (void)archive;
    static struct stored_space stored = { 2000, fetch };
    return name.owner == 1 ? &stored : NULL;
}

static int byte_at(struct space *space, uint64_t address)
{
    return *(const char *)space_read(space, address);
}

static void stored_pages_come_in_on_first_touch(void **state)
{
    (void)state;
    struct pager pager;
    struct space stored, fresh;
    loads = 0;
    pager_open(&pager, &(struct archive){ find });
    space_open(&stored, &pager, (struct space_name){ .owner = 1 });
    space_open(&fresh, &pager, (struct space_name){ .owner = 2 });
    assert_false(space_is_blank(&stored));
    assert_true(space_is_blank(&fresh));
    assert_int_equal(byte_at(&fresh, 7 * PAGE_BYTES), 0);
    assert_int_equal(loads, 0);

    assert_int_equal(byte_at(&stored, 7 * PAGE_BYTES), 7);
    space_set(&stored, 7 * PAGE_BYTES, 1);
    space_set(&stored, 4 * PAGE_BYTES, 1);
    assert_int_equal(byte_at(&stored, 4 * PAGE_BYTES + 8), 4);
    assert_int_equal(loads, 2);
    space_close(&stored);
    space_close(&fresh);
    pager_close(&pager);
}

static void a_failed_space_is_zeros_and_is_never_saved(void **state)
{
    (void)state;
    struct pager pager;
    struct space space;
    pager_open(&pager, &(struct archive){ find });
    space_open(&space, &pager, (struct space_name){ .owner = 1 });
    space_set(&space, 0, 42);
    assert_int_equal(byte_at(&space, DAMAGED_PAGE * PAGE_BYTES), 0);
    assert_int_equal(space_get(&space, 0), 0);
    space_set(&space, 0, 43);
    assert_int_equal(space_get(&space, 0), 0);
    error_record(EIO, "a later error");
    assert_fails(pager_check(&pager), EBADMSG, "page 9 is damaged");
    assert_fails(pager_freeze(&pager), EBADMSG, "page 9 is damaged");
    space_close(&space);
    pager_close(&pager);
}

static void only_new_pages_are_charged_and_the_largest_account_is_named(void **state)
{
    (void)state;
    struct budget budget = { .limit = 2010 * PAGE_BYTES, .account_count = 2 };
    struct account accounts[] = { { &budget, "small", 0 }, { &budget, "large", 0 } };
    struct pager pager;
    struct space space;
    budget.accounts = accounts;
    assert_ok(account_charge(&accounts[1], 2000));
    pager_open(&pager, &(struct archive){ find });
    pager.account = &accounts[0];
    space_open(&space, &pager, (struct space_name){ .owner = 1 });
    for (uint64_t page = 1900; page < 2010; page++)
        space_set(&space, page * PAGE_BYTES, 1);
    assert_ok(pager_check(&pager));
    space_set(&space, 2010 * PAGE_BYTES, 1);
    assert_fails(pager_check(&pager), ENOMEM, "7.8 MiB of it belongs to 'large'");
    space_close(&space);
    pager_close(&pager);
}

static void a_space_has_a_limit(void **state)
{
    (void)state;
    struct pager pager;
    struct space space;
    pager_open(&pager, NULL);
    space_open(&space, &pager, (struct space_name){ 0 });
    space_set(&space, (uint64_t)SPACE_PAGES_MAX * PAGE_BYTES, 1);
    assert_fails(pager_check(&pager), EFBIG, "32 GiB");
    space_close(&space);
    pager_close(&pager);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_space_acts_as_an_array),
        cmocka_unit_test(only_changed_pages_are_frozen),
        cmocka_unit_test(stored_pages_come_in_on_first_touch),
        cmocka_unit_test(a_failed_space_is_zeros_and_is_never_saved),
        cmocka_unit_test(only_new_pages_are_charged_and_the_largest_account_is_named),
        cmocka_unit_test(a_space_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
