/* The two endpoints of one connection, with no ring protocol above them. One thread drives both. */
#pragma once

#include "net/provider.h"
#include "tests/net/cluster.h"

enum { PAIR_PIECE = 64, PAIR_PIECES = 2 * ENDPOINT_SLOTS, PAIR_AREA = PAIR_PIECE * PAIR_PIECES };

struct pair {
    struct endpoint *from, *to; /* `from` dials; either is NULL once closed */
    struct offer of_from, of_to;
};

/* With the provider and the host of the test's variant. */
struct pair pair_open(void **state);
void pair_connect(struct pair *pair);
void pair_close(struct pair *pair);
void endpoint_close(struct endpoint **endpoint);

/* Fills `count` pieces from `first` on with `byte`, and posts them as one list. */
int pair_post(struct pair *pair, int first, int count, int byte);
/* Polls as after a sleep. Returns the count of arrivals, or the error. */
int endpoint_poll(struct endpoint *endpoint);
/* Posts one piece, and asserts that it arrives whole. */
void pair_pass(struct pair *pair, int piece, int byte);
/* Polls until that fails, and returns how many arrivals came before. */
int endpoint_await_end(struct endpoint *endpoint);

/* How many bytes of `count` inbound pieces from `first` on are `byte`. */
int pair_count(const struct pair *pair, int first, int count, int byte);
