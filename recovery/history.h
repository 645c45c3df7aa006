/* The snapshots of which a node holds its part. All of it is stored format. */
#pragma once

#include "recovery/record.h"
#include "recovery/tree.h"

/* The most that can be asked for, and as many again that readers may hold. */
enum { HISTORY_KEEP_MAX = 32, HISTORY_MAX = 2 * HISTORY_KEEP_MAX };

struct snapshot {
    struct commit_record record;
    struct tree directory; /* this node's part */
};

struct history {
    struct snapshot_id prepared_id; /* zeros for none */
    struct tree prepared;           /* a later part, which another node may know to be committed */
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
    return history->count == 0 && history->prepared_id.number == 0;
}

/* Or NULL. */
const struct snapshot *history_find(const struct history *history, uint64_t number);

/*
 * Makes `record` the newest: by committing the prepared part, or by forgetting what came after a
 * kept one. Returns false, and changes nothing, if it names neither.
 */
bool history_follow(struct history *history, const struct commit_record *record);

void history_forget(struct history *history, size_t index);
