/* The fake provider is as harsh as it says: otherwise passing on it would show little. */
#include "tests/net/pair.h"

enum { BYTE = 0x11, LIST = 8 };

static struct pair connected_pair(void **state)
{
    struct pair pair = pair_open(state);
    pair_connect(&pair);
    return pair;
}

/* Takes the violation, which would otherwise fail the test at its end. */
static void expect_violation(void **state, struct pair *pair, const char *what)
{
    struct cluster *cluster = *state;
    pair_close(pair);
    assert_string_equal(fake_close(cluster->fake) ?: "none", what);
    cluster->fake = fake_open(cluster->seed);
}

static void await_arrivals(struct pair *pair, int count)
{
    while (count > 0)
        count -= endpoint_poll(pair->to);
}

static void bytes_land_out_of_order_until_they_arrive(void **state)
{
    struct pair pair = connected_pair(state);
    bool overtaken = false, tail_first = false;
    for (uint64_t round = 1; round <= 1000; round++) {
        assert_int_equal(pair_post(&pair, 0, LIST, BYTE), 0);
        assert_int_equal(pair_count(&pair, 0, LIST, BYTE), 0);
        int arrived = endpoint_poll(pair.to);
        assert_int_equal(pair_count(&pair, 0, arrived, BYTE), arrived * PAIR_PIECE);
        for (int i = arrived; i + 1 < LIST; i++) {
            const char *piece = pair.to->inbound + (size_t)i * PAIR_PIECE;
            overtaken |= piece[0] != BYTE && pair_count(&pair, i + 1, 1, BYTE) == PAIR_PIECE;
            tail_first |= piece[0] != BYTE && piece[PAIR_PIECE - 1] == BYTE;
        }
        await_arrivals(&pair, LIST - arrived);
        while (pair.from->completed < round * LIST)
            endpoint_poll(pair.from);
    }
    assert_true(overtaken && tail_first);
    pair_close(&pair);
}

static void unsignalled_writes_complete_only_with_the_last_of_their_list(void **state)
{
    struct pair pair = connected_pair(state);
    assert_int_equal(pair_post(&pair, 0, ENDPOINT_SLOTS, BYTE), 0);
    for (int arrived = 0; arrived < ENDPOINT_SLOTS; arrived += endpoint_poll(pair.to)) {
        for (int i = 0; i < 100; i++)
            endpoint_poll(pair.from);
        assert_int_equal(pair.from->completed, 0);
    }
    while (!pair.from->completed)
        endpoint_poll(pair.from);
    assert_int_equal(pair.from->completed, ENDPOINT_SLOTS);
    pair_close(&pair);
}

/* Soft-RoCE would have freed these slots at their acknowledgement. */
static void a_send_slot_is_held_until_its_completion_is_polled(void **state)
{
    struct pair pair = connected_pair(state);
    assert_int_equal(pair_post(&pair, 0, ENDPOINT_SLOTS, BYTE), 0);
    await_arrivals(&pair, ENDPOINT_SLOTS);
    assert_int_equal(pair_post(&pair, ENDPOINT_SLOTS, 1, BYTE), -EPROTO);
    expect_violation(state, &pair, "a send queue overflow");
}

static void a_write_with_no_receive_is_not_retried(void **state)
{
    struct pair pair = connected_pair(state);
    assert_int_equal(pair_post(&pair, 0, ENDPOINT_SLOTS, BYTE), 0);
    assert_int_equal(pair_post(&pair, ENDPOINT_SLOTS, 1, BYTE), -EPROTO);
    expect_violation(state, &pair, "a write with no receive posted");
}

static void a_source_must_not_change_before_its_completion(void **state)
{
    struct pair pair = connected_pair(state);
    assert_int_equal(pair_post(&pair, 0, 1, BYTE), 0);
    await_arrivals(&pair, 1);
    pair.from->outbound[0]++;
    endpoint_await_end(pair.from);
    expect_violation(state, &pair, "a source that changed before its completion");
}

static void a_drop_loses_what_is_in_flight(void **state)
{
    struct pair pair = connected_pair(state);
    fake_drop_after(((struct cluster *)*state)->fake, LIST);
    assert_int_equal(pair_post(&pair, 0, LIST, BYTE), 0);
    assert_int_equal(endpoint_poll(pair.to), -ECONNRESET);
    assert_int_equal(endpoint_poll(pair.from), -ECONNRESET);
    pair_close(&pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_land_out_of_order_until_they_arrive),
        cmocka_unit_test(unsignalled_writes_complete_only_with_the_last_of_their_list),
        cmocka_unit_test(a_send_slot_is_held_until_its_completion_is_polled),
        cmocka_unit_test(a_write_with_no_receive_is_not_retried),
        cmocka_unit_test(a_source_must_not_change_before_its_completion),
        cmocka_unit_test(a_drop_loses_what_is_in_flight),
    };
    return run_variants((const char *[]){ "fake", NULL }, tests, COUNT_OF(tests));
}
