/* Hashing and seeded randomness. Key groups and datagen rows depend on these exact values. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

#define HASH_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

/* Folds one word into a hash. */
ROW_INLINE uint64_t hash_step(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * HASH_GOLDEN;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* A bijection after which every output bit depends on every input bit (SplitMix64's constants). */
ROW_INLINE uint64_t hash_finish(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

ROW_INLINE uint64_t hash_words(const uint64_t *words, size_t count)
{
    uint64_t hash = HASH_GOLDEN;
    for (size_t i = 0; i < count; i++)
        hash = hash_step(hash, words[i]);
    return hash_step(hash, 0);
}

/* The next number of the sequence that `*seed` stands in. */
static inline uint64_t random_next(uint64_t *seed)
{
    return hash_finish(*seed += HASH_GOLDEN);
}

/* A number from 0 to `bound` - 1. */
static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    return (uint64_t)(((unsigned __int128)random_next(seed) * bound) >> 64);
}
