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

static bool is_part_of(const struct snapshot *part, const struct commit_record *record)
{
    return record->id.number && snapshot_same(part->record.id, record->id) &&
           part->record.run == record->run;
}

const struct snapshot *history_part(const struct history *history,
                                    const struct commit_record *record)
{
    const struct snapshot *kept = history_find(history, record->id.number);
    if (kept && is_part_of(kept, record))
        return kept;
    return is_part_of(&history->prepared, record) ? &history->prepared : NULL;
}

void history_follow(struct history *history, const struct commit_record *record)
{
    const struct snapshot *found = history_part(history, record);
    struct snapshot part = found ? *found : (struct snapshot){ 0 };
    part.record = *record;
    history->prepared = (struct snapshot){ 0 };
    while (history->count && history->kept[0].record.id.number >= record->id.number)
        history_forget(history, 0);
    if (!record->id.number)
        return;
    if (history->count == HISTORY_MAX)
        history_forget(history, HISTORY_KEEP_MAX); /* a reader of it will meet a bad checksum */
    memmove(history->kept + 1, history->kept, history->count++ * sizeof *history->kept);
    history->kept[0] = part;
}
