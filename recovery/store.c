#include "recovery/store.h"

#include <linux/magic.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/vfs.h>

#include "base/fault.h"
#include "base/files.h"
#include "recovery/pins.h"
#include "recovery/prefetch.h"
#include "recovery/writer.h"

/* What may come next, besides a new choice. A step that fails half-way leaves nothing else. */
enum step { STEP_NONE, STEP_SETTLE, STEP_PREPARE, STEP_COMMIT };

/* Finding free places reads every page table, so it waits until the files have grown this part. */
enum { GROWTH_SHARE = 8 };

struct store {
    struct store_config config;
    struct path folder;
    struct catalog *catalog;
    struct pins pins;
    struct catalog_contents contents, next;
    struct pagefile *file;
    struct image image;
    struct prefetch prefetch;
    struct directory directory; /* of the newest snapshot, committed or not */
    uint64_t collect_at;        /* pages taken; 0 while it is unknown which are free */
    uint64_t dropped_after;     /* a kept snapshot with spaces that later ones lack, or 0 */
    enum step next_step;
};

static int claim(struct store *store)
{
    struct catalog_contents *contents = &store->contents;
    TRY(choice_check_node(contents, store->config.node, store->config.node_count,
                          store->folder.text));
    contents->node = store->config.node;
    contents->node_count = store->config.node_count;
    if (contents->version)
        return 0;
    if (getrandom(&contents->folder_id, sizeof contents->folder_id, 0) < 0)
        return error_errno("cannot get random bytes");
    contents->writer = contents->folder_id;
    return 0;
}

static void warn_if_volatile(const char *folder, const struct notices *notices)
{
    struct statfs system;
    if (statfs(folder, &system) == 0 &&
        (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC))
        notice(notices, "%s is in volatile memory: it survives a crash, but not a reboot", folder);
}

static int attach(struct store *store, const struct store_config *config)
{
    const char *folder = config->folder;
    store->pins.fd = -1;
    TRY(path_format(&store->folder, "%s", folder));
    store->config = *config;
    store->config.folder = store->folder.text;
    TRY(folder_make(folder, 0700));
    store->catalog = catalog_open(folder, &store->contents);
    if (!store->catalog)
        return error_code();
    TRY(pins_open(&store->pins, folder, true));
    TRY(claim(store));
    store->file = pagefile_open(folder, true);
    return store->file ? 0 : error_code();
}

struct store *store_open(const struct store_config *config)
{
    struct store *store = calloc(1, sizeof *store);
    if ((store ? attach(store, config) : error_no_memory()) < 0) {
        store_close(store);
        return NULL;
    }
    warn_if_volatile(config->folder, &config->notices);
    return store;
}

static void close_choice(struct store *store)
{
    prefetch_close(&store->prefetch);
    image_close(&store->image);
    directory_free(&store->directory);
    store->collect_at = 0;
    store->next_step = STEP_NONE;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    close_choice(store);
    pagefile_close(store->file);
    pins_close(&store->pins);
    catalog_close(store->catalog);
    free(store);
}

const struct catalog_contents *store_contents(const struct store *store)
{
    return &store->contents;
}

/*
 * New snapshots inherit the restored one's pages, damaged or not. So until every node has checked
 * those, the oldest snapshot stays as the one to go back to.
 */
static void forget_old(struct store *store, struct history *history)
{
    bool spare_oldest =
        store->config.keep > 1 && history_newest(history)->record.totals[TOTAL_UNCHECKED];
    for (size_t i = history->count - spare_oldest; i-- > store->config.keep;)
        if (!pins_are_holding(&store->pins, history->kept[i].record.id.number))
            history_forget(history, i);
}

/* Makes `next` the contents. */
static int save(struct store *store, enum step next_step)
{
    pins_enter(&store->pins);
    forget_old(store, &store->next.history);
    int result = catalog_save(store->catalog, &store->next);
    pins_leave(&store->pins);
    TRY(result);
    store->contents = store->next;
    store->next_step = next_step;
    return 0;
}

static int begin_step(struct store *store, enum step step)
{
    if (store->next_step != step)
        return error_set(EPROTO, "%s: a snapshot's steps came out of order", store->folder.text);
    store->next_step = STEP_NONE;
    return 0;
}

int store_choose(struct store *store, const struct choice *choice, struct commit_record *chosen)
{
    struct catalog_contents *next = &store->next;
    close_choice(store);
    *next = store->contents;
    TRY(choice_apply(choice, next, store->folder.text));
    const struct snapshot *snapshot = history_newest(&next->history);
    *chosen = snapshot->record;
    TRY(image_open(&store->image, store->file, snapshot->directory));
    TRY(directory_load(&store->directory, store->file, snapshot->directory));
    store->next_step = STEP_SETTLE;
    return 0;
}

struct image *store_image(struct store *store)
{
    return &store->image;
}

int store_settle(struct store *store)
{
    TRY(begin_step(store, STEP_SETTLE));
    fault_reach(FAULT_RESTORING);
    TRY(save(store, STEP_PREPARE));
    fault_reach(FAULT_RESTORED);
    return 0;
}

void store_drop(struct store *store, uint64_t owner)
{
    image_drop(&store->image, owner);
    directory_drop(&store->directory, owner);
    store->dropped_after = history_newest(&store->contents.history)->record.id.number;
}

int store_prefetch(struct store *store, struct waker *waker)
{
    return prefetch_start(&store->prefetch, &store->image, waker);
}

int store_check(const struct store *store)
{
    return prefetch_check(&store->prefetch);
}

int64_t store_prefetched_at(const struct store *store)
{
    return store_check(store) > 0 ? store->prefetch.ended_at : 0;
}

/* Returns how many of the kept snapshots it got through. If not all, the error says why. */
static size_t keep_pages(struct store *store)
{
    const struct history *history = &store->contents.history;
    size_t done = 0;
    pagefile_free_all(store->file);
    while (done < history->count && directory_keep(store->file, history->kept[done].directory) == 0)
        done++;
    return done;
}

int store_collect(struct store *store)
{
    if (pagefile_pages_taken(store->file) < store->collect_at)
        return 0;
    TRY(begin_step(store, STEP_PREPARE));
    for (size_t failed; (failed = keep_pages(store)) < store->contents.history.count;) {
        if (failed == 0 || error_code() != -EBADMSG)
            return error_code();
        notice(&store->config.notices, "%s; only the older snapshot %lu had it, and is given up",
               error_last()->message, store->contents.history.kept[failed].record.id.number);
        history_forget(&store->next.history, failed);
        TRY(save(store, STEP_NONE));
    }
    pagefile_shrink(store->file);
    uint64_t taken = pagefile_pages_taken(store->file);
    store->collect_at = taken + taken / GROWTH_SHARE + 1;
    store->next_step = STEP_PREPARE;
    return 0;
}

int store_prepare(struct store *store, struct snapshot_id id, struct pager *const *pagers,
                  size_t pager_count)
{
    TRY(store_collect(store));
    TRY(begin_step(store, STEP_PREPARE));
    for (size_t i = 0; i < pager_count; i++)
        TRY(write_frozen(pagers[i], store->file, &store->directory));
    TRY(directory_write(&store->directory, store->file));
    TRY(pagefile_sync(store->file));

    store->next.history.prepared_id = id;
    store->next.history.prepared = store->directory.tree;
    fault_reach(FAULT_PREPARING);
    TRY(save(store, STEP_COMMIT));
    fault_reach(FAULT_PREPARED);
    return 0;
}

int store_commit(struct store *store, const struct commit_record *commit)
{
    TRY(begin_step(store, STEP_COMMIT));
    if (!snapshot_same(commit->id, store->next.history.prepared_id))
        return error_set(EPROTO, "%s: snapshot %lu is not the one that was prepared",
                         store->folder.text, commit->id.number);
    history_follow(&store->next.history, commit);
    store->next.failure = 0;
    TRY(save(store, STEP_PREPARE));
    fault_reach(FAULT_COMMITTED);
    if (store->dropped_after && !history_find(&store->contents.history, store->dropped_after))
        store->collect_at = store->dropped_after = 0;
    return 0;
}

int store_note_failure(struct store *store, int errnum)
{
    store->next = store->contents;
    store->next.failure = (uint64_t)errnum;
    return save(store, STEP_NONE);
}

uint64_t store_state_bytes(const struct store *store)
{
    return directory_pages(&store->directory) * PAGE_BYTES;
}

uint64_t store_bytes_written(const struct store *store)
{
    return pagefile_pages_written(store->file) * PAGE_BYTES;
}
