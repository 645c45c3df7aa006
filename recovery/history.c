#include "recovery/history.h"

#include <string.h>

const struct snapshot *history_find(const struct history *history, uint64_t number)
{
    for (size_t i = 0; i < history->count; i++)
        if (history->kept[i].record.id.number == number)
            return &history->kept[i];
    return NULL;
}

void history_forget(struct history *history, size_t index)
{
    struct snapshot *gone = &history->kept[index];
    memmove(gone, gone + 1, (--history->count - index) * sizeof *gone);
    history->kept[history->count] = (struct snapshot){ 0 };
}

static void forget_prepared(struct history *history)
{
    history->prepared_id = (struct snapshot_id){ 0 };
    history->prepared = (struct tree){ 0 };
}

static void commit_prepared(struct history *history, const struct commit_record *record)
{
    if (history->count == HISTORY_MAX)
        history_forget(history, HISTORY_KEEP_MAX); /* a reader of it will meet a bad checksum */
    memmove(history->kept + 1, history->kept, history->count++ * sizeof *history->kept);
    history->kept[0] = (struct snapshot){ *record, history->prepared };
    forget_prepared(history);
}

/*
 * A prepared part that is not chosen stays until the next replaces it. This restart may yet fail,
 * because the node that has its commit record came with an old copy of its folder.
 */
bool history_follow(struct history *history, const struct commit_record *record)
{
    if (!record->id.number)
        return history->count == 0;
    if (snapshot_same(record->id, history->prepared_id)) {
        commit_prepared(history, record);
        return true;
    }
    const struct snapshot *kept = history_find(history, record->id.number);
    if (!kept || !snapshot_same(kept->record.id, record->id))
        return false;
    while (history->kept[0].record.id.number != record->id.number) {
        history_forget(history, 0);
        forget_prepared(history);
    }
    history->kept[0].record = *record;
    return true;
}
