/*
 * One node's state folder. It holds the node's parts of the newest committed snapshots, and perhaps
 * its part of the next. It knows no operator: a snapshot is the pages of some spaces.
 *
 *     store_choose, store_settle, then any number of (store_prepare, store_commit)
 *
 * store_choose() may come again at any point, and nothing else may after a failure. One thread
 * makes these calls.
 */
#pragma once

#include "base/notice.h"
#include "base/waker.h"
#include "recovery/catalog.h"
#include "recovery/choice.h"
#include "recovery/image.h"

struct store;

struct store_config {
    const char *folder;
    uint32_t node, node_count;
    size_t keep; /* committed snapshots, from 1 to HISTORY_KEEP_MAX */
    struct notices notices;
};

/* Creates the folder if need be, and locks it. */
struct store *store_open(const struct store_config *config);
void store_close(struct store *store);

/* What is durable. */
const struct catalog_contents *store_contents(const struct store *store);

/*
 * Opens the snapshot and gives its record. This writes nothing, so the job can still be refused.
 * No space of the previous choice may be in use.
 */
int store_choose(struct store *store, const struct choice *choice, struct commit_record *chosen);
struct image *store_image(struct store *store);

/* Makes the choice durable. If it went back, the later snapshots are gone. */
int store_settle(struct store *store);

/* Before the prefetch: leaves the spaces of this owner out of all later snapshots. */
void store_drop(struct store *store, uint64_t owner);

/* Starts to bring in the chosen snapshot. `waker` is woken when store_check() has bad news. */
int store_prefetch(struct store *store, struct waker *waker);
/* Returns whether the prefetch is over, or its error. */
int store_check(const struct store *store);
/* When it had brought in and checked every page; or 0. */
int64_t store_prefetched_at(const struct store *store);

/* Makes durable the previous snapshot plus the frozen pages of these pagers. */
int store_prepare(struct store *store, struct snapshot_id id, struct pager *const *pagers,
                  size_t pager_count);

/* Records that the prepared snapshot is committed, and forgets those that are not to be kept. */
int store_commit(struct store *store, const struct commit_record *commit);

/* Between snapshots: finds the free places, if that is due. store_prepare() would do it too. */
int store_collect(struct store *store);

/* Records why the run ends, for the next one to see. Any step may come before it. */
int store_note_failure(struct store *store, int errnum);

/* The size of the newest snapshot's state, and all that was written since store_open(). */
uint64_t store_state_bytes(const struct store *store);
uint64_t store_bytes_written(const struct store *store);
