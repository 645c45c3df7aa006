#include "recovery/choice.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"

void choice_hear(struct choice *choice, const struct commit_record *newest, uint64_t folder_id)
{
    choice->members = hash_step(choice->members, folder_id);
    if (record_is_later(newest, &choice->newest))
        choice->newest = *newest;
}

int choice_check_node(const struct catalog_contents *contents, uint32_t node, uint32_t node_count,
                      const char *folder)
{
    if (history_is_empty(&contents->history) ||
        (contents->node == node && contents->node_count == node_count))
        return 0;
    return error_set(EINVAL,
                     "%s was written by node %u of %u, and this is node %u of %u; "
                     "a job must resume on the same nodes",
                     folder, contents->node, contents->node_count, node, node_count);
}

const struct snapshot *choice_find(const struct history *history, uint64_t number,
                                   const char *folder)
{
    const struct snapshot *snapshot = history_find(history, number);
    if (snapshot)
        return snapshot;
    struct buffer kept = { 0 };
    for (size_t i = history->count; i-- > 0;)
        buffer_printf(&kept, "%lu%s", history->kept[i].record.id.number, i ? ", " : "");
    error_record(EINVAL, "%s does not keep snapshot %lu; it has %s", folder, number,
                 history->count ? buffer_text(&kept) : "none");
    buffer_free(&kept);
    return NULL;
}

static int go_back(const struct choice *choice, struct history *history, const char *folder)
{
    const struct snapshot *older = choice_find(history, choice->back_to, folder);
    if (!older)
        return error_code();
    struct commit_record record = older->record;
    record.chosen_in = choice->incarnation;
    history_follow(history, &record);
    return 0;
}

int choice_apply(const struct choice *choice, struct catalog_contents *contents, const char *folder)
{
    if (!history_follow(&contents->history, &choice->newest))
        return error_set(EBADMSG,
                         "%s lacks its part of snapshot %lu, which is committed; put back this "
                         "node's state folder",
                         folder, choice->newest.id.number);
    if (!history_is_empty(&contents->history) && contents->members != choice->members)
        return error_set(EBADMSG,
                         "%s and the other nodes' state folders are not from the same run; "
                         "one of them was lost or replaced",
                         folder);
    if (choice->back_to && choice->back_to != choice->newest.id.number)
        TRY(go_back(choice, &contents->history, folder));
    contents->incarnation = choice->incarnation;
    contents->members = choice->members;
    return 0;
}
