#include "recovery/placement.h"

#include <xxhash.h>

#include "base/hash.h"
#include "base/nodes.h"

struct dealer {
    uint32_t count;
    uint64_t names[LEDGERS_MAX]; /* hashed */
    uint32_t loads[LEDGERS_MAX];
};

/* The last shards of a round may find room only on nodes that hold them, and go elsewhere. */
static uint32_t deal(struct dealer *dealer, uint32_t shard, uint64_t holders, uint32_t share)
{
    uint32_t best = 0;
    uint64_t best_rank = 0;
    for (uint32_t node = 0; node < dealer->count; node++) {
        uint64_t has_room = dealer->loads[node] < share;
        uint64_t rank = has_room << 63 | hash_finish(dealer->names[node] + shard) >> 1 | 1;
        if (!(holders & node_bit(node)) && rank > best_rank) {
            best = node;
            best_rank = rank;
        }
    }
    dealer->loads[best]++;
    return best;
}

void placement_make(struct placement *placement, const struct roster *roster)
{
    struct dealer dealer = { .count = roster->count };
    *placement = (struct placement){ 0 };
    for (uint32_t node = 0; node < roster->count; node++) {
        dealer.names[node] = XXH3_64bits(roster->nodes[node].name, NODE_NAME_BYTES);
        placement->owner[ledger_shard((int)node)] = (uint8_t)node;
    }
    for (uint32_t copy = 0; copy <= roster->replicas && copy < roster->count; copy++) {
        uint32_t share = (KEYED_SHARDS * (copy + 1) + roster->count - 1) / roster->count;
        for (uint32_t shard = 0; shard < KEYED_SHARDS; shard++) {
            uint32_t node = deal(&dealer, shard, placement->holders[shard], share);
            placement->holders[shard] |= node_bit(node);
            if (copy == 0)
                placement->owner[shard] = (uint8_t)node;
        }
        for (uint32_t node = 0; node < roster->count; node++)
            placement->holders[ledger_shard((int)node)] |= node_bit((node + copy) % roster->count);
    }
}

struct shards placement_held(const struct placement *placement, int node)
{
    struct shards held = { 0 };
    for (uint32_t shard = 0; shard < SHARDS; shard++)
        if (placement->holders[shard] & node_bit((uint64_t)node))
            shards_add(&held, shard);
    return held;
}

struct shards placement_owned(const struct placement *placement, int node)
{
    struct shards owned = { 0 };
    for (uint32_t shard = 0; shard < SHARDS; shard++)
        if (placement->holders[shard] && placement->owner[shard] == node)
            shards_add(&owned, shard);
    return owned;
}
