/* The snapshots of which a node holds a part. All of it is stored format. */
#pragma once

#include "recovery/record.h"
#include "recovery/shards.h"
#include "recovery/tree.h"

/* The most that can be asked for, and as many again that readers may hold. */
enum { HISTORY_KEEP_MAX = 32, HISTORY_MAX = 2 * HISTORY_KEEP_MAX };

struct snapshot {
    struct commit_record record;
    struct tree directory; /* this node's part */
    struct shards held;    /* whole; the directory's entries for any others are to be ignored */
    uint64_t node;         /* the number of the node that prepared it */
};

/* The shards whose entries count. In format 1, every node has its ledger among those of group 0. */
static inline struct shards snapshot_entries(const struct snapshot *snapshot)
{
    struct shards shards = snapshot->held;
    if (record_is_format_1(&snapshot->record) && shards_count(shards))
        shards_add(&shards, 0);
    return shards;
}

struct history {
    struct snapshot prepared; /* zeros; or a later part, which another node may have committed */
    uint64_t count;
    struct snapshot kept[HISTORY_MAX]; /* committed ones, newest first, and then zeros */
};

/* All zeros before the first commit. */
static inline const struct snapshot *history_newest(const struct history *history)
{
    return history->kept;
}

/* Whether it holds nothing that another job or run could destroy. */
static inline bool history_is_empty(const struct history *history)
{
    return history->count == 0 && history->prepared.record.id.number == 0;
}

/* A kept snapshot; or NULL. */
const struct snapshot *history_find(const struct history *history, uint64_t number);

/* The part of that very snapshot, kept or prepared; or NULL. */
const struct snapshot *history_part(const struct history *history,
                                    const struct commit_record *record);

/* Makes `record` the newest, with an empty part if it has none, and forgets all that is later. */
void history_follow(struct history *history, const struct commit_record *record);

void history_forget(struct history *history, size_t index);
