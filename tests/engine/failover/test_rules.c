#include "engine/failover/rules.h"
#include "recovery/moves.h"
#include "tests/base/support.h"

enum { A = 1, B = 2, C = 4, S = 8, T = 16 };

static const struct cluster cluster = {
    .nodes = { { "a", "h:1" }, { "b", "h:2" }, { "c", "h:3" }, { "s", "h:4" }, { "t", "h:5" } },
    .count = 5,
    .standbys = S | T,
};

static struct board board_of(uint64_t members, uint64_t alive)
{
    return (struct board){ .agreement = { .file = board_file(&cluster),
                                          .members = members,
                                          .has_run = true,
                                          .floor = { .run = 7, .chosen_in = 3, .number = 20 },
                                          .holders = members },
                           .alive = alive };
}

static struct outlook from(uint64_t node)
{
    return (struct outlook){ nodes_first(node), .may_evict = true, .may_admit = true };
}

static uint64_t next(struct board board, struct outlook outlook)
{
    return rules_next_members(&board, &cluster, &outlook);
}

static void first_view_is_the_regular_nodes_and_waits_for_them(void **state)
{
    (void)state;
    assert_int_equal(next((struct board){ .alive = S }, from(S)), A | B | C);
    struct board board = board_of(A | B | C, A | S | T);
    board.agreement.has_run = false;
    assert_int_equal(next(board, from(A)), 0);
}

static void another_list_waits_until_its_nodes_are_gone(void **state)
{
    (void)state;
    struct cluster other = cluster;
    other.leavers = C;
    struct board board = board_of(A | B, A);
    board.agreement.file = board_file(&other);
    assert_int_equal(next(board, from(A)), A | B | C);
    board.strangers = true;
    assert_int_equal(next(board, from(A)), 0);
}

static void the_dead_are_replaced_or_else_dropped(void **state)
{
    (void)state;
    assert_int_equal(next(board_of(A | B | C, A | B | C | S), from(A)), 0);
    assert_int_equal(next(board_of(A | B | C, A | C | S | T), from(A)), A | C | S);
    assert_int_equal(next(board_of(A | B | C, A | C), from(C)), A | C);
    assert_int_equal(next(board_of(A | B | S, A | B | C | T), from(A)), A | B | C);
}

static void a_node_that_has_just_come_evicts_nobody(void **state)
{
    (void)state;
    struct outlook outlook = from(A);
    outlook.may_evict = false;
    assert_int_equal(next(board_of(A | B | C, A | S), outlook), 0);
}

static void a_short_view_grows_when_a_member_says(void **state)
{
    (void)state;
    struct board board = board_of(A | B, A | B | C | S);
    struct outlook busy = from(A);
    busy.may_admit = false;
    assert_int_equal(next(board, busy), 0);
    assert_int_equal(next(board, from(C)), 0);
    assert_int_equal(next(board, from(A)), A | B | C);
}

static void a_stuck_view_takes_in_everyone(void **state)
{
    (void)state;
    struct board board = board_of(A | S | T, A | B | S | T);
    struct outlook stuck = from(A);
    assert_int_equal(next(board, stuck), 0);
    stuck.is_stuck = true;
    assert_int_equal(next(board, stuck), A | B | S | T);
}

static void outsiders_take_over_only_with_a_node_that_last_ran(void **state)
{
    (void)state;
    struct board board = board_of(A | B, C | S | T);
    assert_int_equal(next(board, from(C)), 0);
    board.agreement.holders |= C;
    assert_int_equal(next(board, from(S)), C | S | T);
}

static void a_leaving_node_goes_once_it_has_handed_over(void **state)
{
    (void)state;
    struct cluster shrinking = cluster;
    shrinking.leavers = C;
    struct board board = board_of(A | B | C, A | B | C | S);
    board.agreement.file = board_file(&shrinking);
    struct outlook outlook = from(A);
    assert_int_equal(rules_next_members(&board, &shrinking, &outlook), 0);
    outlook.is_handed_over = true;
    assert_int_equal(rules_next_members(&board, &shrinking, &outlook), A | B);
}

static int check(uint64_t members, struct mark mark)
{
    struct agreement agreement = board_of(A | B, 0).agreement;
    agreement.members = members;
    return rules_check_floor(&agreement, &cluster, &mark);
}

static void a_view_runs_only_from_the_floor_or_above(void **state)
{
    (void)state;
    assert_ok(check(A | C, (struct mark){ 7, 3, 20 }));
    assert_ok(check(A | C, (struct mark){ 7, 3, 21 }));
    assert_ok(check(A | C, (struct mark){ 7, 4, 5 })); /* the user went back */
    assert_fails(check(A | C, (struct mark){ 7, 3, 19 }), ERROR_OUT_OF_REACH, "it takes one of b ");
    assert_fails(check(A | C, (struct mark){ 7, 2, 20 }), ERROR_OUT_OF_REACH, "at snapshot 20");
    assert_fails(check(A | B, (struct mark){ 7, 3, 19 }), EINVAL, "delete the keys under /weir");
}

static void a_new_job_needs_all_that_ran_the_old_one(void **state)
{
    (void)state;
    assert_ok(check(A | B | C, (struct mark){ 8, 0, 0 }));
    assert_fails(check(A | C, (struct mark){ 8, 0, 0 }), ERROR_OUT_OF_REACH, "another etcd-prefix");
}

static void a_minority_steps_aside_before_the_later_end_of_a_link(void **state)
{
    (void)state;
    assert_false(rules_must_step_aside(3, 0, B | C, 0));
    assert_true(rules_must_step_aside(3, 0, B | C, 1));
    assert_false(rules_must_step_aside(3, 1, A, 1));
    assert_true(rules_must_step_aside(3, 1, A, 2));
    assert_false(rules_must_step_aside(3, 0, B, 9));
    assert_false(rules_must_step_aside(2, 0, B, 9));
    assert_true(rules_must_step_aside(2, 1, A, 2));
    assert_false(rules_must_step_aside(3, 2, 0, 9));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first_view_is_the_regular_nodes_and_waits_for_them),
        cmocka_unit_test(another_list_waits_until_its_nodes_are_gone),
        cmocka_unit_test(the_dead_are_replaced_or_else_dropped),
        cmocka_unit_test(a_node_that_has_just_come_evicts_nobody),
        cmocka_unit_test(a_short_view_grows_when_a_member_says),
        cmocka_unit_test(a_stuck_view_takes_in_everyone),
        cmocka_unit_test(outsiders_take_over_only_with_a_node_that_last_ran),
        cmocka_unit_test(a_leaving_node_goes_once_it_has_handed_over),
        cmocka_unit_test(a_minority_steps_aside_before_the_later_end_of_a_link),
        cmocka_unit_test(a_view_runs_only_from_the_floor_or_above),
        cmocka_unit_test(a_new_job_needs_all_that_ran_the_old_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
