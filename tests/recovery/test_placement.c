#include <stdio.h>

#include "base/nodes.h"
#include "recovery/placement.h"
#include "tests/base/support.h"

static struct roster roster_without(int count, int replicas, uint64_t names, int absent)
{
    struct roster roster = { .replicas = (uint32_t)replicas };
    for (int node = 0; node < count; node++) {
        char name[32];
        snprintf(name, sizeof name, "host-%lx", hash_finish(names + (uint64_t)node));
        if (node != absent)
            roster_add(&roster, name, 0);
    }
    return roster;
}

static int keyed(struct shards shards)
{
    return shards_count(shards_common(shards, shards_below(KEYED_SHARDS)));
}

static void every_shard_has_its_copies_and_the_load_is_even(void **state)
{
    (void)state;
    uint64_t seed = test_seed();
    for (int count = 1; count <= LEDGERS_MAX; count++) {
        int replicas = (int)random_below(&seed, (uint64_t)MIN(count, 4));
        struct roster roster = roster_without(count, replicas, random_next(&seed), -1);
        struct placement placement;
        placement_make(&placement, &roster);
        for (uint32_t shard = 0; shard < SHARDS; shard++) {
            bool exists = shard < ledger_shard(count);
            assert_int_equal(nodes_count(placement.holders[shard]), exists ? replicas + 1 : 0);
            assert_true(!exists || placement.holders[shard] & node_bit(placement.owner[shard]));
        }
        for (int node = 0; node < count; node++) {
            int share = (KEYED_SHARDS + count - 1) / count;
            assert_int_equal(placement.owner[ledger_shard(node)], node);
            assert_in_range(keyed(placement_owned(&placement, node)), 0, share);
            assert_in_range(keyed(placement_held(&placement, node)), 0,
                            share * (replicas + 1) * 5 / 4);
        }
    }
}

static void the_replicas_of_a_node_are_spread_over_all_others(void **state)
{
    (void)state;
    struct roster roster = roster_without(4, 1, test_seed(), -1);
    struct placement placement;
    placement_make(&placement, &roster);
    for (int owner = 0; owner < 4; owner++)
        for (int holder = 0; holder < 4; holder++)
            assert_true(keyed(shards_common(placement_owned(&placement, owner),
                                            placement_held(&placement, holder))) >= 4);
}

static void when_a_node_goes_most_shards_have_an_owner_that_held_them(void **state)
{
    (void)state;
    uint64_t names = test_seed();
    for (int count = 3; count <= 16; count++) {
        int absent = (int)(names % (uint64_t)count), held = 0;
        struct roster all = roster_without(count, 1, names, -1);
        struct roster rest = roster_without(count, 1, names, absent);
        struct placement before, after;
        placement_make(&before, &all);
        placement_make(&after, &rest);
        for (uint32_t shard = 0; shard < KEYED_SHARDS; shard++) {
            int owner = roster_find(&all, rest.nodes[after.owner[shard]].name);
            held += (before.holders[shard] & node_bit((uint64_t)owner)) != 0;
        }
        assert_in_range(held, KEYED_SHARDS * 4 / 5, KEYED_SHARDS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shard_has_its_copies_and_the_load_is_even),
        cmocka_unit_test(the_replicas_of_a_node_are_spread_over_all_others),
        cmocka_unit_test(when_a_node_goes_most_shards_have_an_owner_that_held_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
