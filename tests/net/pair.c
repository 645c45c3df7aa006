#include "tests/net/pair.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct provider *provider_of(const struct cluster *cluster)
{
    const struct provider *real[] = { &shm_provider, &tcp_provider, &verbs_provider };
    for (size_t i = 0; i < COUNT_OF(real); i++)
        if (strcmp(real[i]->name, cluster->transport) == 0)
            return real[i];
    return fake_provider(cluster->fake);
}

static void leave_in_place(const struct link *link)
{
    (void)link;
}

static struct endpoint *endpoint_open(const struct cluster *cluster, bool dials, int socket,
                                      struct offer *offer)
{
    const struct provider *provider = provider_of(cluster);
    struct endpoint *endpoint = test_calloc(1, provider->endpoint_size);
    *endpoint = (struct endpoint){ provider, PAIR_AREA,        PAIR_AREA,
                                   dials,    .socket = socket, .wait = { -1, POLLIN, 0 } };
    assert_int_equal(address_resolve(cluster->list[0].address, &endpoint->here), 0);
    endpoint->there = endpoint->here;
    endpoint->place_inbound = leave_in_place;
    assert_int_equal(provider->open(endpoint, offer), 0);
    return endpoint;
}

struct pair pair_open(void **state)
{
    const struct cluster *cluster = cluster_of(state, 1);
    struct pair pair = { 0 };
    int sockets[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets), 0);
    pair.to = endpoint_open(cluster, false, sockets[0], &pair.of_to);
    pair.from = endpoint_open(cluster, true, sockets[1], &pair.of_from);
    return pair;
}

void pair_connect(struct pair *pair)
{
    const struct provider *provider = pair->from->provider;
    int from = 0, to = 0;
    for (int64_t deadline = clock_now() + PATIENCE; !from || !to; nap(NS_PER_MS)) {
        from = from ?: provider->connect(pair->from, &pair->of_to);
        to = to ?: provider->connect(pair->to, &pair->of_from);
        assert_true(from >= 0 && to >= 0 && clock_now() < deadline);
    }
}

void endpoint_close(struct endpoint **endpoint)
{
    if (!*endpoint)
        return;
    (*endpoint)->provider->hang_up(*endpoint);
    (*endpoint)->provider->close(*endpoint);
    close((*endpoint)->socket);
    test_free(*endpoint);
    *endpoint = NULL;
}

void pair_close(struct pair *pair)
{
    endpoint_close(&pair->from);
    endpoint_close(&pair->to);
}

int pair_post(struct pair *pair, int first, int count, int byte)
{
    struct write writes[ENDPOINT_SLOTS];
    for (int i = 0; i < count; i++) {
        writes[i] = (struct write){ (uint64_t)(first + i) * PAIR_PIECE, PAIR_PIECE, 0 };
        memset(pair->from->outbound + writes[i].offset, byte, PAIR_PIECE);
    }
    return pair->from->provider->post(pair->from, writes, count);
}

int endpoint_poll(struct endpoint *endpoint)
{
    struct arrival arrivals[ENDPOINT_SLOTS];
    poll(&endpoint->wait, 1, 0);
    return endpoint->provider->poll(endpoint, arrivals);
}

void pair_pass(struct pair *pair, int piece, int byte)
{
    assert_int_equal(pair_post(pair, piece, 1, byte), 0);
    int arrivals = 0;
    for (int64_t deadline = clock_now() + PATIENCE; !arrivals; nap(NS_PER_MS)) {
        assert_true(endpoint_poll(pair->from) == 0 && clock_now() < deadline);
        arrivals = endpoint_poll(pair->to);
    }
    assert_int_equal(arrivals, 1);
    assert_int_equal(pair_count(pair, piece, 1, byte), PAIR_PIECE);
}

int endpoint_await_end(struct endpoint *endpoint)
{
    int arrivals = 0;
    int64_t deadline = clock_now() + PATIENCE;
    for (int count; (count = endpoint_poll(endpoint)) >= 0; nap(NS_PER_MS)) {
        assert_true(clock_now() < deadline);
        arrivals += count;
    }
    return arrivals;
}

int pair_count(const struct pair *pair, int first, int count, int byte)
{
    int found = 0;
    for (int at = first * PAIR_PIECE; at < (first + count) * PAIR_PIECE; at++)
        found += (uint8_t)pair->to->inbound[at] == byte;
    return found;
}
