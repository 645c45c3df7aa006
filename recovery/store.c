#include "recovery/store.h"

#include <linux/magic.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/vfs.h>

#include "base/fault.h"
#include "base/files.h"
#include "recovery/image.h"

/* What may come next, besides a restore. A step that fails half-way leaves nothing else. */
enum step { STEP_NONE, STEP_PREPARE, STEP_COMMIT };

struct store {
    struct path folder;
    struct catalog *catalog;
    struct catalog_contents contents;
    struct pagefile *file;
    struct image image;
    struct directory directory; /* of the newest snapshot, committed or not */
    bool free_space_known;
    enum step next_step;
};

/* Until its first snapshot a folder holds nothing that another job or run could destroy. */
static bool is_empty(const struct catalog_contents *contents)
{
    return contents->commit.id.number == 0 && contents->prepared_id.number == 0;
}

static int check_identity(struct store *store, struct job_identity wanted)
{
    struct catalog_contents *contents = &store->contents;
    struct job_identity found = contents->identity;
    const char *folder = store->folder.text;
    bool empty = is_empty(contents);
    if (!empty && found.job != wanted.job)
        return error_set(EINVAL,
                         "%s holds the state of a different job; run that job, or give "
                         "this one another --state folder",
                         folder);
    if (!empty && (found.node != wanted.node || found.node_count != wanted.node_count))
        return error_set(EINVAL,
                         "%s was written by node %u of %u, and this is node %u of %u; "
                         "a job must resume on the same nodes",
                         folder, found.node, found.node_count, wanted.node, wanted.node_count);
    if (!contents->version && getrandom(&contents->folder_id, sizeof contents->folder_id, 0) < 0)
        return error_errno("cannot get random bytes");
    contents->version = FORMAT_VERSION;
    contents->identity = wanted;
    return 0;
}

static void warn_if_volatile(const char *folder, const struct notices *notices)
{
    struct statfs system;
    if (statfs(folder, &system) == 0 &&
        (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC))
        notice(notices, "%s is in volatile memory: it survives a crash, but not a reboot", folder);
}

static int attach(struct store *store, const char *folder, struct job_identity identity)
{
    TRY(path_format(&store->folder, "%s", folder));
    TRY(folder_make(folder, 0700));
    store->catalog = catalog_open(folder, &store->contents);
    if (!store->catalog)
        return error_code();
    TRY(check_identity(store, identity));
    store->file = pagefile_open(folder);
    return store->file ? 0 : error_code();
}

struct store *store_open(const char *folder, struct job_identity identity,
                         const struct notices *notices)
{
    struct store *store = calloc(1, sizeof *store);
    if ((store ? attach(store, folder, identity) : error_no_memory()) < 0) {
        store_close(store);
        return NULL;
    }
    warn_if_volatile(folder, notices);
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    image_close(&store->image);
    directory_free(&store->directory);
    pagefile_close(store->file);
    catalog_close(store->catalog);
    free(store);
}

const struct catalog_contents *store_contents(const struct store *store)
{
    return &store->contents;
}

static int save(struct store *store, const struct catalog_contents *contents, enum step next_step)
{
    TRY(catalog_save(store->catalog, contents));
    store->contents = *contents;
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

static void commit_prepared_part(struct catalog_contents *contents,
                                 const struct commit_record *commit)
{
    contents->commit = *commit;
    contents->committed = contents->prepared;
    contents->prepared_id = (struct snapshot_id){ 0 };
    contents->prepared = (struct tree){ 0 };
}

/*
 * A prepared part that is not chosen stays until the next replaces it. This restart may yet fail,
 * because the node that has its commit record came with an old copy of its folder.
 */
static int choose(const struct store *store, struct catalog_contents *contents,
                  const struct commit_record *commit)
{
    if (snapshot_same(commit->id, contents->commit.id))
        return 0;
    if (!commit->id.number || !snapshot_same(commit->id, contents->prepared_id))
        return error_set(EBADMSG,
                         "%s lacks its part of snapshot %lu, which is committed; put back this "
                         "node's state folder",
                         store->folder.text, commit->id.number);
    commit_prepared_part(contents, commit);
    return 0;
}

int store_restore(struct store *store, const struct commit_record *commit, uint64_t incarnation,
                  uint64_t members)
{
    struct catalog_contents next = store->contents;
    store->next_step = STEP_NONE;
    TRY(choose(store, &next, commit));
    if (!is_empty(&next) && next.members != members)
        return error_set(EBADMSG,
                         "%s and the other nodes' state folders are not from the same run; "
                         "one of them was lost or replaced",
                         store->folder.text);
    next.incarnation = incarnation;
    next.members = members;

    image_close(&store->image);
    directory_free(&store->directory);
    store->free_space_known = false;
    TRY(image_open(&store->image, store->file, next.committed));
    TRY(directory_load(&store->directory, store->file, next.committed));
    fault_reach(FAULT_RESTORING);
    TRY(save(store, &next, STEP_PREPARE));
    fault_reach(FAULT_RESTORED);
    return 0;
}

struct archive *store_archive(struct store *store)
{
    return &store->image.archive;
}

int store_prepare(struct store *store, struct snapshot_id id, struct pager *const *pagers,
                  size_t pager_count)
{
    TRY(begin_step(store, STEP_PREPARE));
    /* Put off until now, since it takes time that grows with the state. */
    if (!store->free_space_known) {
        pagefile_free_all(store->file);
        TRY(directory_keep(&store->directory, store->file));
        store->free_space_known = true;
    }
    TRY(directory_write(&store->directory, store->file, pagers, pager_count));
    TRY(pagefile_sync(store->file));

    struct catalog_contents next = store->contents;
    next.prepared_id = id;
    next.prepared = store->directory.tree;
    fault_reach(FAULT_PREPARING);
    TRY(save(store, &next, STEP_COMMIT));
    fault_reach(FAULT_PREPARED);
    return 0;
}

int store_commit(struct store *store, const struct commit_record *commit)
{
    struct catalog_contents next = store->contents;
    TRY(begin_step(store, STEP_COMMIT));
    if (!snapshot_same(commit->id, next.prepared_id))
        return error_set(EPROTO, "%s: snapshot %lu is not the one that was prepared",
                         store->folder.text, commit->id.number);
    commit_prepared_part(&next, commit);
    TRY(save(store, &next, STEP_PREPARE));
    fault_reach(FAULT_COMMITTED);
    pagefile_free_retired(store->file);
    return 0;
}

uint64_t store_state_bytes(const struct store *store)
{
    return directory_bytes(&store->directory);
}

uint64_t store_bytes_written(const struct store *store)
{
    return pagefile_pages_written(store->file) * PAGE_BYTES;
}
