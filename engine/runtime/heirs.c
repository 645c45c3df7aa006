#include "engine/runtime/heirs.h"

#include <string.h>

#include "base/hash.h"
#include "base/units.h"

/* The index of a statement's sink, from that of its source. */
static size_t sink_of(const struct manifest *manifest, size_t index)
{
    while (index + 1 < manifest->count && manifest->entries[index].kind != OPERATOR_SINK)
        index++;
    return index;
}

static size_t next_statement(const struct manifest *manifest, size_t source)
{
    return sink_of(manifest, source) + 1;
}

static const struct manifest_entry *find_owner(const struct manifest *manifest, uint64_t owner)
{
    for (size_t i = 0; i < manifest->count; i++)
        if (manifest->entries[i].owner == owner)
            return &manifest->entries[i];
    return NULL;
}

/* An old and a new statement, by their sources' indexes. */
struct pair {
    size_t old, heir;
    size_t shared; /* operators from the source on, without the sink */
    bool same_result, same_folder, writes_files;
};

static struct pair compare(const struct heirs *heirs, size_t old, size_t heir)
{
    const struct manifest_entry *a = &heirs->before.entries[old], *b = &heirs->after.entries[heir];
    const struct manifest_entry *a_sink = &heirs->before.entries[sink_of(&heirs->before, old)];
    const struct manifest_entry *b_sink = &heirs->after.entries[sink_of(&heirs->after, heir)];
    struct pair pair = { old,
                         heir,
                         0,
                         a_sink->computes == b_sink->computes,
                         strcmp(a_sink->folder, b_sink->folder) == 0,
                         *b_sink->folder };
    for (; a != a_sink && b != b_sink && a->computes == b->computes; a++, b++)
        pair.shared++;
    return pair;
}

/* The folder counts for more than state, since to read the input again would double its rows. */
static size_t likeness(struct pair pair)
{
    if (!pair.shared)
        return 0;
    if (pair.same_result)
        return SIZE_MAX;
    return pair.shared * 2 +
           (pair.same_folder && pair.writes_files ? SIZE_MAX / 2 : pair.same_folder);
}

static void keep(struct heirs *heirs, size_t old, size_t heir)
{
    heirs->after.entries[heir].owner = heirs->before.entries[old].owner;
    heirs->estates[old].is_kept = true;
}

static void hand_over(struct heirs *heirs, struct pair pair)
{
    size_t old_sink = sink_of(&heirs->before, pair.old),
           heir_sink = sink_of(&heirs->after, pair.heir);
    heirs->estates[pair.old].is_claimed = true;
    for (size_t i = 0; i < pair.shared; i++)
        keep(heirs, pair.old + i, pair.heir + i);
    if (pair.same_folder)
        keep(heirs, old_sink, heir_sink);
    if (pair.heir + pair.shared < heir_sink)
        heirs->estates[pair.old + pair.shared].successor =
            &heirs->after.entries[pair.heir + pair.shared];
}

static bool inherits(const struct heirs *heirs, const struct manifest_entry *entry)
{
    return find_owner(&heirs->before, entry->owner);
}

/* Among the statements that are still free; the first of equals, so their order is kept. */
static struct pair most_alike(const struct heirs *heirs)
{
    const struct manifest *before = &heirs->before, *after = &heirs->after;
    struct pair best = { 0 };
    for (size_t heir = 0; heir < after->count && !best.same_result;
         heir = next_statement(after, heir)) {
        if (inherits(heirs, &after->entries[heir]))
            continue;
        for (size_t old = 0; old < before->count; old = next_statement(before, old)) {
            struct pair pair = heirs->estates[old].is_claimed ? best : compare(heirs, old, heir);
            best = likeness(pair) > likeness(best) ? pair : best;
        }
    }
    return best;
}

/* A fresh start's names may be those of old operators that have other state. */
static void avoid_old_names(struct heirs *heirs)
{
    for (size_t i = 0; i < heirs->after.count; i++) {
        struct manifest_entry *entry = &heirs->after.entries[i];
        while (inherits(heirs, entry))
            entry->owner = hash_finish(entry->owner + 1);
    }
}

int heirs_match(struct heirs *heirs, const struct directory *directory)
{
    heirs->estates = ARENA_NEW(&heirs->before.arena, struct estate, heirs->before.count + 1);
    if (!heirs->estates)
        return error_code();
    for (size_t i = 0; directory && i < heirs->before.count; i++)
        heirs->estates[i].pages = directory_pages_of(directory, heirs->before.entries[i].owner);
    avoid_old_names(heirs);
    for (struct pair pair; likeness(pair = most_alike(heirs));)
        hand_over(heirs, pair);
    return 0;
}

void heirs_free(struct heirs *heirs)
{
    manifest_free(&heirs->before);
    manifest_free(&heirs->after);
}

static bool is_lost(const struct heirs *heirs, size_t old)
{
    return !heirs->estates[old].is_kept && heirs->before.entries[old].kind != OPERATOR_SINK;
}

#define WAY_OUT                                                                                   \
    "Nothing was changed: --dry-run shows all that would survive, and --drop-state gives up the " \
    "rest"

int heirs_refuse_loss(const struct heirs *heirs)
{
    for (size_t i = 0; i < heirs->before.count; i++) {
        const struct manifest_entry *old = &heirs->before.entries[i];
        const struct manifest_entry *heir = heirs->estates[i].successor;
        if (!is_lost(heirs, i))
            continue;
        if (heir)
            return error_set(EINVAL,
                             "the state of '%s' does not fit '%s', which has its place. " WAY_OUT,
                             old->text, heir->text);
        if (old->kind == OPERATOR_AGGREGATION)
            return error_set(EINVAL, "the job no longer has '%s', which has state. " WAY_OUT,
                             old->text);
        return error_set(EINVAL,
                         "no statement goes on from where '%s' stands: one was removed, or the "
                         "table's columns or options have changed. " WAY_OUT,
                         old->text);
    }
    return 0;
}

static void describe_heir(const struct heirs *heirs, const struct manifest_entry *entry,
                          bool only_changes, struct buffer *out)
{
    const struct manifest_entry *old = find_owner(&heirs->before, entry->owner);
    if (!old)
        buffer_printf(out, "%s: %s\n",
                      entry->kind == OPERATOR_SOURCE ? "starts from the first row" : "starts empty",
                      entry->text);
    else if (!only_changes)
        buffer_printf(
            out, "keeps %s: %s\n",
            size_text(heirs->estates[old - heirs->before.entries].pages * PAGE_BYTES).text,
            entry->text);
}

void heirs_describe(const struct heirs *heirs, bool only_changes, struct buffer *out)
{
    for (size_t i = 0; i < heirs->after.count; i++)
        if (heirs->after.entries[i].kind != OPERATOR_SINK)
            describe_heir(heirs, &heirs->after.entries[i], only_changes, out);
    for (size_t i = 0; i < heirs->before.count; i++)
        if (is_lost(heirs, i))
            buffer_printf(out, "drops %s: %s\n",
                          size_text(heirs->estates[i].pages * PAGE_BYTES).text,
                          heirs->before.entries[i].text);
}
