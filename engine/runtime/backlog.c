#include "engine/runtime/backlog.h"

#include "base/files.h"
#include "engine/io/staged.h"
#include "engine/runtime/topology.h"
#include "recovery/moves.h"

/* What one old node staged for one sink. */
struct share {
    const char *folder;
    struct staged_file *files;
    size_t count;
    struct staged_prefix prefix;
    uint64_t discard_before; /* an incarnation */
};

static int read_files(struct share *share, struct space *from, struct arena *arena)
{
    share->count = MIN(space_get(from, 0), WORKERS_MAX);
    share->files = ARENA_NEW(arena, struct staged_file, share->count + 1);
    if (!share->files)
        return error_code();
    space_load(from, 8, share->files, share->count * sizeof *share->files);
    return pager_check(from->pager);
}

/* A node takes a file of its own that is gone for published. Another's may be on a disk apart. */
static int check_visible(const struct backlog_config *config, const struct share *share, int old)
{
    const char *name = config->ledger->before.nodes[old].name;
    for (size_t i = 0; i < share->count; i++) {
        int visible = staged_is_visible(share->folder, &share->files[i]);
        TRY(visible);
        if (!visible && !config->may_give_up)
            return error_set(ERROR_OUT_OF_REACH,
                             "%s/%s, which %s committed, is out of reach; it needs that node, or "
                             "its output on shared storage. If the file was published and has "
                             "since been moved, start once with --drop-state",
                             share->folder, share->files[i].name + 1, name);
        if (!visible)
            notice(config->notices, "%s/%s is not here, and is taken for published", share->folder,
                   share->files[i].name + 1);
    }
    return 0;
}

/* Returns whether there is anything to do. */
static int check_share(const struct backlog_config *config, const struct share *share, int old)
{
    const struct ledger *ledger = config->ledger;
    if (ledger_successor(ledger, old) < 0 && !(ledger->origin->record.marks & MARK_IMPORTED))
        TRY(check_visible(config, share, old));
    int exists = path_exists(share->folder);
    if (exists || !share->count)
        return exists;
    /* In a new folder, files that wait to be published would pass for published. */
    if (!config->may_give_up)
        return error_set(ENOENT,
                         "%s, which has this job's committed output, is missing; put it back, or "
                         "make it again, empty, if its files were all published",
                         share->folder);
    notice(config->notices, "%s is missing, so any files that it had left to publish stay hidden",
           share->folder);
    return 0;
}

/*
 * The writer may be back in a later incarnation by the time that this node, frozen meanwhile,
 * gets to its files. And the original of an imported job may be running still.
 */
static uint64_t discard_before(const struct origin *origin)
{
    return origin->record.marks & MARK_IMPORTED ? 0 : origin->incarnation;
}

static int add_share(struct backlog *backlog, const struct backlog_config *config,
                     const struct manifest_entry *sink, int old)
{
    struct ledger *ledger = config->ledger;
    struct share share = { sink->folder,
                           .prefix = staged_prefix(ledger->before.nodes[old].writer, sink->owner),
                           .discard_before = discard_before(ledger->origin) };
    struct space record;
    ledger_old_space(ledger, &record, old, sink->owner, 0);
    int result = read_files(&share, &record, &backlog->arena);
    space_close(&record);
    TRY(result);
    TRY(result = check_share(config, &share, old));
    if (result)
        buffer_append(&backlog->shares, &share, sizeof share);
    return buffer_check(&backlog->shares);
}

int backlog_load(struct backlog *backlog, const struct backlog_config *config)
{
    const struct ledger *ledger = config->ledger;
    for (int old = 0; old < (int)ledger->before.count; old++) {
        if (ledger_executor(ledger, old) != ledger->self)
            continue;
        for (size_t i = 0; i < config->manifest->count; i++)
            if (*config->manifest->entries[i].folder)
                TRY(add_share(backlog, config, &config->manifest->entries[i], old));
    }
    return 0;
}

void backlog_free(struct backlog *backlog)
{
    buffer_free(&backlog->shares);
    arena_free(&backlog->arena);
}

int backlog_clear(const struct backlog *backlog)
{
    const struct share *shares = (const struct share *)backlog->shares.data;
    for (size_t i = 0; i < backlog->shares.length / sizeof *shares; i++) {
        TRY(staged_publish(shares[i].folder, shares[i].files, shares[i].count));
        TRY(staged_discard(shares[i].folder, shares[i].prefix.text, shares[i].discard_before));
    }
    return 0;
}
