/*
 * A shard is the unit in which state is owned, copied and moved: all spaces whose names have one
 * group number. There is one for each key group, and then a *ledger* for each node, which holds
 * what has no key. All of it is stored format.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { KEYED_SHARDS = 256, LEDGERS_MAX = 64, SHARDS = KEYED_SHARDS + LEDGERS_MAX };

static inline uint32_t ledger_shard(int node)
{
    return KEYED_SHARDS + (uint32_t)node;
}

/* A set. */
struct shards {
    uint64_t words[SHARDS / 64];
};

static inline bool shards_has(const struct shards *set, uint32_t shard)
{
    return shard < SHARDS && set->words[shard / 64] >> shard % 64 & 1;
}

static inline void shards_add(struct shards *set, uint32_t shard)
{
    set->words[shard / 64] |= UINT64_C(1) << shard % 64;
}

/* Those below `end`. */
static inline struct shards shards_below(uint32_t end)
{
    struct shards set = { 0 };
    for (uint32_t shard = 0; shard < end; shard++)
        shards_add(&set, shard);
    return set;
}

static inline struct shards shards_union(struct shards a, struct shards b)
{
    for (int i = 0; i < SHARDS / 64; i++)
        a.words[i] |= b.words[i];
    return a;
}

static inline struct shards shards_minus(struct shards a, struct shards b)
{
    for (int i = 0; i < SHARDS / 64; i++)
        a.words[i] &= ~b.words[i];
    return a;
}

static inline struct shards shards_common(struct shards a, struct shards b)
{
    return shards_minus(a, shards_minus(a, b));
}

static inline int shards_count(struct shards set)
{
    int count = 0;
    for (int i = 0; i < SHARDS / 64; i++)
        count += __builtin_popcountll(set.words[i]);
    return count;
}
