#include "recovery/choice.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/nodes.h"

struct standing choice_standing(const struct catalog_contents *contents)
{
    struct standing standing = { history_newest(&contents->history)->record,
                                 .writer = contents->writer };
    /* To have chosen the start of the job is a choice too. */
    standing.newest.run = contents->run;
    standing.newest.chosen_in = contents->incarnation;
    return standing;
}

static int check_stores(const struct standing *standings, int count)
{
    for (int node = 0; node < count; node++)
        if (!standings[node].writer != !standings->writer)
            return error_set(
                EINVAL,
                "only some nodes have a state folder; give --state to all of them or to none");
    return 0;
}

/* Twins would write their output under the same names. */
static int check_twins(const struct standing *standings, const struct roster *present)
{
    for (uint32_t node = 0; node < present->count; node++)
        for (uint32_t other = 0; standings[node].writer && other < node; other++)
            if (standings[other].writer == standings[node].writer)
                return error_set(EBADMSG,
                                 "the state folders of %s and %s are copies of one; move the "
                                 "copy out of the way",
                                 present->nodes[other].name, present->nodes[node].name);
    return 0;
}

/* A node that is started again with its old command line must not take the others back. */
static int agree_on_start(struct choice *choice, const struct standing *standings)
{
    bool differ = false, has_run = false;
    for (int node = 0; node < choice->node_count; node++) {
        differ |= standings[node].back_to != standings->back_to;
        has_run |= standings[node].has_run != 0;
    }
    if (differ && !has_run)
        return error_set(EINVAL, "give every node the same --from-snapshot, or none");
    if (!has_run && standings->back_to != choice->newest.id.number)
        choice->back_to = standings->back_to;
    return 0;
}

/*
 * The first snapshot may be recorded on one node alone. If the others have since begun again
 * without that node, they have removed its output, and their choice must stand.
 */
static bool overrules(const struct commit_record *a, const struct commit_record *b)
{
    if (!a->id.number != !b->id.number) {
        const struct commit_record *none = a->id.number ? b : a, *some = a->id.number ? a : b;
        if (some->id.number > 1 || none->run != some->run)
            return a == some;
    }
    return record_is_later(a, b);
}

/* A folder that is merely behind is brought up to date. Any other holds something to lose. */
static int check_kinship(const struct commit_record *own, const struct commit_record *newest,
                         const char *name, const char *witness)
{
    if (own->id.number && own->run != newest->run)
        return error_set(EBADMSG,
                         "the state folders of %s and %s are not from the same run; remove the "
                         "one that does not belong",
                         name, witness);
    bool is_ahead = own->id.number > newest->id.number + 1 && !(newest->marks & MARK_WENT_BACK);
    bool ran_apart = own->id.number && own->id.incarnation == newest->id.incarnation &&
                     own->writers != newest->writers;
    if (is_ahead || ran_apart)
        return error_set(EBADMSG,
                         "%s has snapshot %lu, but %s has run without it from an older one; "
                         "remove the state folder whose history is to be given up",
                         name, own->id.number, witness);
    return 0;
}

int choice_begin(struct choice *choice, const struct standing *standings,
                 const struct roster *present)
{
    int node_count = (int)present->count, witness = 0;
    uint64_t new_run = 0;
    TRY(check_stores(standings, node_count));
    TRY(check_twins(standings, present));
    for (int node = 0; node < node_count; node++) {
        if (overrules(&standings[node].newest, &standings[witness].newest))
            witness = node;
        new_run = hash_step(new_run, standings[node].writer);
    }
    *choice = (struct choice){ node_count, .newest = standings[witness].newest };
    choice->newest.run = choice->newest.run ?: new_run;
    for (int node = 0; node < node_count; node++) {
        const struct commit_record *own = &standings[node].newest;
        TRY(check_kinship(own, &choice->newest, present->nodes[node].name,
                          present->nodes[witness].name));
        choice->is_contested |= own->id.number + 1 == choice->newest.id.number;
    }
    return agree_on_start(choice, standings);
}

struct holding choice_offer(const struct choice *choice, const struct history *history)
{
    const struct snapshot *part = choice->back_to ? history_find(history, choice->back_to)
                                                  : history_part(history, &choice->newest);
    return part ? (struct holding){ part->record, .shards = part->held } : (struct holding){ 0 };
}

const struct snapshot *choice_find(const struct history *history, uint64_t number,
                                   const char *folder)
{
    const struct snapshot *snapshot = history_find(history, number);
    if (snapshot)
        return snapshot;
    struct buffer kept = { 0 };
    for (size_t i = history->count; i-- > 0;)
        buffer_printf(&kept, "%lu%s", history->kept[i].record.id.number, i ? ", " : "");
    error_record(EINVAL, "%s does not keep snapshot %lu; it has %s", folder, number,
                 history->count ? buffer_text(&kept) : "none");
    buffer_free(&kept);
    return NULL;
}

/* A node that was away may keep an overruled snapshot with the same number. */
static struct commit_record older_record(const struct choice *choice)
{
    struct commit_record record = { 0 };
    for (int node = 0; node < choice->node_count; node++)
        if (choice->offers[node].record.id.incarnation > record.id.incarnation)
            record = choice->offers[node].record;
    record.marks |= MARK_WENT_BACK;
    return record;
}

int choice_end(struct choice *choice, uint64_t incarnation, const struct history *history,
               const char *folder)
{
    choice->record = choice->back_to ? older_record(choice) : choice->newest;
    choice->record.chosen_in = incarnation;
    if (choice->back_to && !choice->record.id.number &&
        !choice_find(history, choice->back_to, folder))
        return error_code();
    for (int node = 0; node < choice->node_count; node++) {
        struct holding *offer = &choice->offers[node];
        if (!snapshot_same(offer->record.id, choice->record.id))
            *offer = (struct holding){ 0 };
    }
    return 0;
}

uint64_t choice_sources(const struct choice *choice, uint32_t shard)
{
    uint64_t sources = 0;
    for (int node = 0; node < choice->node_count; node++)
        if (shards_has(&choice->offers[node].shards, shard))
            sources |= node_bit((uint64_t)node);
    return sources;
}

struct shards choice_missing(const struct choice *choice)
{
    struct shards missing = record_shards(&choice->record);
    for (int node = 0; node < choice->node_count; node++)
        missing = shards_minus(missing, choice->offers[node].shards);
    return missing;
}
