/* A radix sort, for the millions of pages of a snapshot, where qsort() would take ten times as
 * long. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct keyed {
    uint64_t key, value;
};

/* By rising key. `spare` has room for as many. Returns whichever of the two has the result. */
struct keyed *sort_keyed(struct keyed *items, struct keyed *spare, size_t count);
