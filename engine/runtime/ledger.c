#include "engine/runtime/ledger.h"

static bool is_format_1(const struct ledger *ledger)
{
    return record_is_format_1(&ledger->origin->record);
}

int ledger_open(struct ledger *ledger, const struct origin *origin, int self)
{
    ledger->origin = origin;
    ledger->self = self;
    ledger->before = *origin->roster;
    pager_open(&ledger->pager, origin->has_moved ? NULL : origin->archive);
    pager_open(&ledger->past, is_format_1(ledger) ? origin->folder : origin->archive);
    if (origin->has_moved && !is_format_1(ledger)) {
        struct shards all = record_shards(&origin->record);
        TRY(roster_load(&ledger->before, origin->archive, &all));
    }
    if (ledger_is_leaving(ledger))
        return 0;
    ledger_space(ledger, &ledger->roster, 0, PART_ROSTER);
    roster_store(origin->roster, &ledger->roster);
    return pager_check(&ledger->pager);
}

void ledger_close(struct ledger *ledger)
{
    space_close(&ledger->roster);
    pager_close(&ledger->past);
    pager_close(&ledger->pager);
}

void ledger_space(struct ledger *ledger, struct space *space, uint64_t owner, uint32_t part)
{
    space_open(space, &ledger->pager,
               (struct space_name){ owner, ledger_shard(ledger->self), part });
}

/* Format 1 had every ledger in group 0. The others' are given a name under which nothing is. */
void ledger_old_space(struct ledger *ledger, struct space *space, int old, uint64_t owner,
                      uint32_t part)
{
    uint32_t group = is_format_1(ledger) && old == ledger->self ? 0 : ledger_shard(old);
    space_open(space, &ledger->past, (struct space_name){ owner, group, part });
}

int ledger_witness(const struct ledger *ledger)
{
    return (uint32_t)ledger->self < ledger->before.count ? ledger->self : 0;
}

int ledger_successor(const struct ledger *ledger, int old)
{
    const struct roster *present = ledger->origin->present;
    const struct roster_node *node = &ledger->before.nodes[old];
    int same_folder = roster_find_writer(present, node->writer);
    int same_name = roster_find(present, node->name);
    if (same_folder >= 0 || same_name < 0)
        return same_folder;
    bool is_taken = roster_find_writer(&ledger->before, present->nodes[same_name].writer) >= 0;
    return is_taken ? -1 : same_name;
}

int ledger_executor(const struct ledger *ledger, int old)
{
    int successor = ledger_successor(ledger, old);
    return successor >= 0 ? successor : old % (int)ledger->origin->roster->count;
}
