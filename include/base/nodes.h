/* A set of nodes is a word, with a bit for each. */
#pragma once

#include <stdint.h>

static inline uint64_t node_bit(uint64_t node)
{
    return UINT64_C(1) << node;
}

static inline uint64_t nodes_all(uint64_t count)
{
    return count < 64 ? node_bit(count) - 1 : UINT64_MAX;
}

static inline int nodes_count(uint64_t nodes)
{
    return __builtin_popcountll(nodes);
}

/* The set is not empty. */
static inline int nodes_first(uint64_t nodes)
{
    return __builtin_ctzll(nodes);
}
