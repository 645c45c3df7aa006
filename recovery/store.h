/*
 * One node's state folder. It holds the node's part of the newest committed snapshot, and perhaps
 * its part of the next. It knows no operator: a snapshot is the pages of some spaces.
 *
 *     store_restore, then any number of (store_prepare, store_commit)
 *
 * store_restore() may come again at any point, and nothing else may after a failure. One thread
 * makes these calls.
 */
#pragma once

#include "base/notice.h"
#include "recovery/catalog.h"
#include "state/pager.h"

struct store;

/* Creates the folder if need be. Fails with EINVAL if it holds another job's or node's state. */
struct store *store_open(const char *folder, struct job_identity identity,
                         const struct notices *notices);
void store_close(struct store *store);

const struct catalog_contents *store_contents(const struct store *store);

/*
 * Goes to the snapshot that `commit` names, and durably records that choice, the incarnation and
 * the members. No space of the previous restore may be in use.
 */
int store_restore(struct store *store, const struct commit_record *commit, uint64_t incarnation,
                  uint64_t members);

/* The pages of the restored snapshot. */
struct archive *store_archive(struct store *store);

/* Makes durable the previous snapshot plus the frozen pages of these pagers. */
int store_prepare(struct store *store, struct snapshot_id id, struct pager *const *pagers,
                  size_t pager_count);

/* Records that the prepared snapshot is committed, and frees what only the previous one needed. */
int store_commit(struct store *store, const struct commit_record *commit);

/* The size of the newest snapshot's state, and all that was written since store_open(). */
uint64_t store_state_bytes(const struct store *store);
uint64_t store_bytes_written(const struct store *store);
