/* Which record wins when nodes that have been apart meet again. */
#include "recovery/choice.h"
#include "tests/base/support.h"

enum { RUN = 7, OTHER_RUN = 8 };

static struct choice choice;

static struct standing at(uint64_t number, uint64_t chosen_in, uint64_t run)
{
    return (struct standing){ { { number ? 1 : 0, number }, .chosen_in = chosen_in, .run = run },
                              .writer = 1 };
}

/* The order of the nodes must not matter. */
static int meet(struct standing a, struct standing b)
{
    struct roster present = { 0 };
    b.writer++;
    roster_add(&present, "a", 1);
    roster_add(&present, "b", 2);
    int reversed = choice_begin(&choice, (struct standing[]){ b, a }, &present);
    uint64_t number = choice.newest.id.number;
    int result = choice_begin(&choice, (struct standing[]){ a, b }, &present);
    assert_int_equal(result, reversed);
    assert_int_equal(choice.newest.id.number, number);
    return result < 0 ? result : (int)number;
}

static void a_folder_that_is_behind_or_empty_follows(void **state)
{
    (void)state;
    assert_int_equal(meet(at(9, 4, RUN), at(10, 4, RUN)), 10);
    assert_int_equal(meet(at(500, 6, RUN), at(10, 4, RUN)), 500);
    assert_int_equal(meet(at(1, 1, RUN), at(0, 0, 0)), 1);
    assert_int_equal(choice.newest.run, RUN);
}

static void a_record_that_the_others_went_on_without_is_overruled(void **state)
{
    (void)state;
    assert_int_equal(meet(at(9, 5, RUN), at(10, 4, RUN)), 9);
    assert_int_equal(meet(at(0, 2, RUN), at(1, 1, RUN)), 0);
}

static void a_node_that_has_only_tried_to_start_overrules_nothing(void **state)
{
    (void)state;
    assert_int_equal(meet(at(0, 9, OTHER_RUN), at(1, 1, RUN)), 1);
    assert_int_equal(meet(at(0, 9, RUN), at(2, 1, RUN)), 2);
}

static void histories_that_have_parted_are_refused(void **state)
{
    (void)state;
    struct standing went_back = at(11, 9, RUN);
    assert_fails(meet(at(3, 1, RUN), at(3, 1, OTHER_RUN)), EBADMSG, "not from the same run");
    assert_fails(meet(at(500, 3, RUN), went_back), EBADMSG, "a has snapshot 500, but b has run");
    struct standing apart = at(35, 1, RUN);
    apart.newest.writers = 5;
    assert_fails(meet(at(25, 1, RUN), apart), EBADMSG, "a has snapshot 25, but b has run");
    went_back.newest.marks = MARK_WENT_BACK;
    assert_int_equal(meet(at(500, 3, RUN), went_back), 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_that_is_behind_or_empty_follows),
        cmocka_unit_test(a_record_that_the_others_went_on_without_is_overruled),
        cmocka_unit_test(a_node_that_has_only_tried_to_start_overrules_nothing),
        cmocka_unit_test(histories_that_have_parted_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
