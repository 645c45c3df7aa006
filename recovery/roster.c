#include "recovery/roster.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "base/hash.h"

void roster_add(struct roster *roster, const char *name, uint64_t writer)
{
    struct roster_node *node = &roster->nodes[roster->count++];
    *node = (struct roster_node){ .writer = writer };
    snprintf(node->name, sizeof node->name, "%s", name);
}

int roster_find(const struct roster *roster, const char *name)
{
    for (uint32_t node = 0; node < roster->count; node++)
        if (strcmp(roster->nodes[node].name, name) == 0)
            return (int)node;
    return -1;
}

int roster_find_writer(const struct roster *roster, uint64_t writer)
{
    for (uint32_t node = 0; node < roster->count; node++)
        if (roster->nodes[node].writer == writer)
            return (int)node;
    return -1;
}

uint64_t roster_hash(const struct roster *roster)
{
    uint64_t hash = 0;
    for (uint32_t node = 0; node < roster->count; node++)
        hash = XXH3_64bits_withSeed(roster->nodes[node].name, NODE_NAME_BYTES, hash);
    return hash | 1;
}

uint64_t roster_hash_writers(const struct roster *roster)
{
    uint64_t hash = 0;
    for (uint32_t node = 0; node < roster->count; node++)
        hash = hash_step(hash, roster->nodes[node].writer);
    return hash | 1;
}

void roster_store(const struct roster *roster, struct space *to)
{
    space_store(to, 0, roster,
                offsetof(struct roster, nodes) + roster->count * sizeof *roster->nodes);
}

static int load_from(struct roster *roster, struct archive *archive, uint32_t ledger)
{
    struct pager pager;
    struct space space;
    pager_open(&pager, archive);
    space_open(&space, &pager, (struct space_name){ 0, ledger, PART_ROSTER });
    space_load(&space, 0, roster, sizeof *roster);
    int result = pager_check(&pager);
    space_close(&space);
    pager_close(&pager);
    TRY(result);
    if (roster->count - 1 >= LEDGERS_MAX || roster->replicas >= roster->count)
        return error_set(EBADMSG, "the snapshot has no sound list of its nodes");
    for (int node = 0; node < LEDGERS_MAX; node++)
        roster->nodes[node].name[NODE_NAME_BYTES - 1] = '\0';
    return 0;
}

int roster_load(struct roster *roster, struct archive *archive, const struct shards *shards)
{
    for (uint32_t shard = KEYED_SHARDS; shard < SHARDS; shard++)
        if (shards_has(shards, shard))
            return load_from(roster, archive, shard);
    *roster = (struct roster){ 0 };
    return 0;
}
