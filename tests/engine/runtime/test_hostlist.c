/* Slurm's lists of hosts. */
#include <string.h>

#include "base/buffer.h"
#include "base/error.h"
#include "engine/runtime/hostlist.h"
#include "tests/base/support.h"

enum { MOST = 8 };

static void assert_expands(const char *list, const char *expected)
{
    struct arena arena = { 0 };
    struct buffer joined = { 0 };
    const char *names[MOST];
    int count = hostlist_expand(list, names, MOST, &arena);
    for (int i = 0; i < count; i++)
        buffer_printf(&joined, i ? " %s" : "%s", names[i]);
    assert_string_equal(buffer_text(&joined), expected);
    buffer_free(&joined);
    arena_free(&arena);
}

static void assert_refused(const char *list, int code)
{
    struct arena arena = { 0 };
    const char *names[MOST];
    assert_int_equal(hostlist_expand(list, names, MOST, &arena), code);
    arena_free(&arena);
}

static void expands_ranges_in_order_and_keeps_their_padding(void **state)
{
    (void)state;
    assert_expands("login", "login");
    assert_expands("b,a", "b a");
    assert_expands("n[08-10,3],gpu1", "n08 n09 n10 n3 gpu1");
    assert_expands("n[9-11]", "n9 n10 n11");
    assert_expands("n[0099-0100]-ib.site", "n0099-ib.site n0100-ib.site");
    assert_expands("r[1-2]n[01,03],x[5]", "r1n01 r1n03 r2n01 r2n03 x5");
    assert_expands("[12001-12002,12007]", "12001 12002 12007");
}

static void refuses_what_is_no_list(void **state)
{
    (void)state;
    static const char *const lists[] = { "",       "a,",     ",a",     "n[",
                                         "n[]",    "n]",     "n[1",    "n[1-]",
                                         "n[2-1]", "n[1,]",  "n[a-c]", "n[[1]]",
                                         "n[1]]",  "n[1 2]", "n[1]x[", "n[1234567890123456789]" };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        assert_refused(lists[i], -EINVAL);
    char long_name[300] = { 0 };
    memset(long_name, 'n', sizeof long_name - 1);
    assert_refused(long_name, -EINVAL);
}

static void stops_at_the_most(void **state)
{
    (void)state;
    assert_expands("[1-8]", "1 2 3 4 5 6 7 8");
    assert_refused("[1-8],a", -E2BIG);
    assert_refused("n[0-999999999999999999][0-999999999999999999]", -E2BIG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expands_ranges_in_order_and_keeps_their_padding),
        cmocka_unit_test(refuses_what_is_no_list),
        cmocka_unit_test(stops_at_the_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
