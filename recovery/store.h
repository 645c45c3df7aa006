/*
 * One node's state folder. It holds the node's parts of the newest committed snapshots, and perhaps
 * its part of the next. It knows no operator and no other node: a part is the pages of some shards.
 *
 *     store_choose, store_settle, then any number of (store_draft, store_prepare, store_commit)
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
    size_t keep; /* committed snapshots, from 1 to HISTORY_KEEP_MAX */
    struct notices notices;
};

/* Creates the folder if need be, and locks it. */
struct store *store_open(const struct store_config *config);
void store_close(struct store *store);
/* Closes it and deletes the folder, once other nodes have taken over its state. */
int store_remove(struct store *store);

const char *store_folder(const struct store *store);
/* What is durable. */
const struct catalog_contents *store_contents(const struct store *store);

/* What it has of the snapshot that the nodes want, less what is known to be damaged. */
struct holding store_offer(const struct store *store, const struct choice *choice);

/* Before store_choose(): makes sure that this number is never given to another incarnation. */
int store_promise(struct store *store, uint64_t incarnation);
/* The newest incarnation that it has taken part in. */
uint64_t store_incarnation(const struct store *store);

/* A node's shards in one incarnation. */
struct portion {
    int node;
    struct shards has;   /* of the chosen snapshot */
    struct shards kept;  /* those of them that later snapshots build on */
    struct shards held;  /* in later snapshots */
    struct shards owned; /* and so in memory */
};

/*
 * Opens the snapshot. This writes nothing, so the job can still be refused. No space of the
 * previous choice may be in use.
 */
int store_choose(struct store *store, const struct commit_record *chosen,
                 const struct portion *portion);
struct image *store_image(struct store *store);

/* Makes the choice durable. Any later snapshots are gone. */
int store_settle(struct store *store);

/* Before the prefetch: leaves the stored spaces of this owner out of all later snapshots. */
void store_drop(struct store *store, uint64_t owner);

/* Starts to bring in what is owned. `waker` is woken when store_check() has bad news. */
int store_prefetch(struct store *store, struct waker *waker);
/* Returns whether the prefetch is over, or its error. */
int store_check(const struct store *store);
/* When it had brought in and checked every page; or 0. */
int64_t store_prefetched_at(const struct store *store);

/*
 * Gives the files and the directory in which to build the next snapshot, from the previous one.
 * It may be called again, until store_prepare() makes the result durable.
 */
int store_draft(struct store *store, struct pagefile **file, struct directory **directory);
int store_prepare(struct store *store, const struct commit_record *record);

/* Records that the prepared snapshot is committed, and forgets those that are not to be kept. */
int store_commit(struct store *store, const struct commit_record *commit);

/* Between snapshots: finds the free places, if that is due. store_draft() would do it too. */
int store_collect(struct store *store);

/* Between snapshots: reads the next few of the replicas, which the prefetch leaves out. */
int store_scrub(struct store *store);

/* Records why the run ends, for the next one to see. Any step may come before it. */
int store_note_failure(struct store *store, int errnum);

/*
 * After a failure: reads all of the newest snapshot, and returns whether it found more shards
 * damaged than it knew of. They are not offered any more, and store_damage() names one's page.
 */
bool store_find_damage(struct store *store);
const char *store_damage(const struct store *store);

/* The size of the newest snapshot's state that is owned, and all that was written since opening. */
uint64_t store_state_bytes(const struct store *store);
uint64_t store_bytes_written(const struct store *store);
