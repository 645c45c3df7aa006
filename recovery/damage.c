#include "recovery/damage.h"

static void note(struct damage *damage, struct shards shards)
{
    if (error_code() == -ENOMEM)
        return;
    if (!shards_count(damage->shards))
        damage->first = *error_last();
    damage->shards = shards_union(damage->shards, shards);
}

void damage_find(struct damage *damage, const struct pagefile *file, const struct snapshot *part)
{
    struct directory directory;
    if (directory_load(&directory, file, part) < 0)
        note(damage, part->held);
    for (size_t i = 0; i < directory_count(&directory); i++) {
        const struct directory_entry *entry = &directory_entries(&directory)[i];
        struct shards one = { 0 };
        shards_add(&one, entry->name.group);
        if (!shards_has(&damage->shards, entry->name.group) && tree_check(file, &entry->tree) < 0)
            note(damage, one);
    }
    directory_free(&directory);
}
