/* Only the peer of this incarnation can write into a ring, and only in order. */
#include <string.h>

#include "net/handover.h"
#include "net/verbs.h"
#include "tests/net/pair.h"

enum { FRESH = 0x11, STALE = 0xee };

static struct pair connected_pair(void **state)
{
    struct pair pair = pair_open(state);
    pair_connect(&pair);
    pair_pass(&pair, 0, FRESH);
    return pair;
}

static void assert_untouched(struct pair *pair)
{
    pair_pass(pair, 1, FRESH);
    assert_int_equal(pair_count(pair, 0, PAIR_PIECES, STALE), 0);
}

/* The sender was frozen, and knows nothing. The new ring is likely to lie where the old one did. */
static void an_earlier_incarnation_cannot_write_into_a_ring(void **state)
{
    struct pair old = connected_pair(state);
    endpoint_close(&old.to);
    struct pair new = connected_pair(state);
    assert_int_equal(pair_post(&old, 0, ENDPOINT_SLOTS - 1, STALE), 0);
    endpoint_await_end(old.from);
    assert_int_equal(error_code(), -ECONNRESET);
    assert_untouched(&new);
    pair_close(&old);
    pair_close(&new);
}

/* Dials the endpoint that `pair->to` is, until the provider has an answer. */
static int intrude(struct pair *stranger, struct pair *pair, const struct offer *guess)
{
    const struct provider *provider = pair->to->provider;
    int result = 0;
    for (int64_t deadline = clock_now() + PATIENCE; !result; nap(NS_PER_MS)) {
        result = provider->connect(stranger->from, guess);
        assert_true(provider->connect(pair->to, &pair->of_from) >= 0 && clock_now() < deadline);
    }
    return result;
}

/* It has found out where the new endpoint listens, but has the token of an earlier one. */
static void an_earlier_token_opens_no_connection(void **state)
{
    enum { TOKEN_AT = offsetof(struct verbs_offer, token) };
    _Static_assert(offsetof(struct handover_address, token) == TOKEN_AT, "both offers agree");
    struct pair old = pair_open(state);
    struct pair new = pair_open(state);
    struct offer guess = old.of_to;
    memcpy(guess.bytes, new.of_to.bytes, TOKEN_AT);
    if (intrude(&old, &new, &guess) == 1) { /* a datagram gets no answer */
        assert_int_equal(pair_post(&old, 0, ENDPOINT_SLOTS, STALE), 0);
        endpoint_await_end(old.from);
    }
    assert_int_equal(error_code(), -ECONNRESET);
    pair_connect(&new);
    assert_untouched(&new);
    pair_close(&old);
    pair_close(&new);
}

static void a_token_serves_once(void **state)
{
    struct pair pair = connected_pair(state);
    struct pair second = pair_open(state);
    assert_int_equal(intrude(&second, &pair, &pair.of_to), -ECONNRESET);
    assert_contains(error_last()->message, "REJECTED");
    assert_untouched(&pair);
    pair_close(&second);
    pair_close(&pair);
}

/* In one protection domain, any queue pair could use any key. */
static void a_key_is_of_no_use_on_another_connection(void **state)
{
    struct pair other = connected_pair(state);
    struct pair pair = connected_pair(state);
    verbs_of(other.from)->theirs = verbs_of(pair.from)->theirs;
    assert_int_equal(pair_post(&other, 2, 1, STALE), 0);
    endpoint_await_end(other.from);
    assert_untouched(&pair);
    pair_close(&other);
    pair_close(&pair);
}

static int refuse_post(struct ibv_qp *qp, struct ibv_send_wr *list, struct ibv_send_wr **refused)
{
    (void)qp;
    *refused = list;
    return ENOMEM;
}

/* An arrival names no offset, so after a gap the receiver would read bytes that nobody wrote. */
static void nothing_follows_a_write_that_the_device_refused(void **state)
{
    struct pair pair = connected_pair(state);
    struct ibv_context_ops *device = &verbs_of(pair.from)->id->verbs->ops;
    __typeof__(device->post_send) real = device->post_send;
    device->post_send = refuse_post;
    pair_post(&pair, 1, 1, STALE);
    device->post_send = real;
    pair_post(&pair, 2, 1, STALE);
    endpoint_await_end(pair.from);
    assert_contains(error_last()->message, "cannot post an RDMA write");
    nap(100 * NS_PER_MS); /* for a write, if there is one, to get there */
    endpoint_close(&pair.from);
    assert_int_equal(endpoint_await_end(pair.to), 0);
    pair_close(&pair);
}

int main(void)
{
    const struct CMUnitTest for_all[] = {
        cmocka_unit_test(an_earlier_incarnation_cannot_write_into_a_ring),
    };
    const struct CMUnitTest for_listeners[] = {
        cmocka_unit_test(an_earlier_token_opens_no_connection),
    };
    const struct CMUnitTest for_verbs[] = {
        cmocka_unit_test(a_token_serves_once),
        cmocka_unit_test(a_key_is_of_no_use_on_another_connection),
        cmocka_unit_test(nothing_follows_a_write_that_the_device_refused),
    };
    const char *const all[] = { "fake", "shm", "tcp", "tcp-plain", "verbs", NULL };
    int failed = run_variants(all, for_all, COUNT_OF(for_all));
    failed |= run_variants((const char *[]){ "shm", "verbs", NULL }, for_listeners,
                           COUNT_OF(for_listeners));
    return failed | run_variants((const char *[]){ "verbs", NULL }, for_verbs, COUNT_OF(for_verbs));
}
