#include "tools/state/inspection.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recovery/directory.h"
#include "recovery/places.h"
#include "tools/state/operators.h"

/* For each node. A lost disk block or file would otherwise fill the screen. */
enum { LINES_MAX = 20 };

/* What is known of a page and all below it. It holds only for a reference with this checksum. */
struct finding {
    uint64_t checksum;
    enum { UNSEEN, WHOLE, DAMAGED } verdict;
};

/* Whose pages are being checked. */
struct subject {
    uint64_t snapshot;
    const char *text;
};

int inspection_open(struct inspection *inspection, const struct pagefile *file)
{
    *inspection = (struct inspection){ .file = file };
    inspection->findings = calloc(pagefile_place_count(file) + 1, sizeof(struct finding));
    return inspection->findings ? 0 : error_no_memory();
}

void inspection_close(struct inspection *inspection)
{
    free(inspection->findings);
}

static void tell_damage(struct inspection *inspection, const struct subject *subject)
{
    inspection->damaged++;
    if (strcmp(error_last()->message, inspection->told.message) == 0)
        return;
    inspection->told = *error_last();
    if (inspection->lines < LINES_MAX)
        printf("%s (snapshot %" PRIu64 ", %s)\n", inspection->told.message, subject->snapshot,
               subject->text);
    if (inspection->lines++ == LINES_MAX)
        puts("Further damage on this node is only counted.");
}

static bool inspect(struct inspection *inspection, const struct subject *subject,
                    struct page_ref ref, uint32_t height)
{
    if (!ref.place)
        return true;
    if (pagefile_check_place(inspection->file, ref) < 0) {
        tell_damage(inspection, subject);
        return false;
    }
    struct finding *finding = &inspection->findings[place_rank(ref.place)];
    if (finding->verdict != UNSEEN && finding->checksum == ref.checksum)
        return finding->verdict == WHOLE;

    struct page_ref page[TREE_FANOUT];
    bool is_read = pagefile_read(inspection->file, ref, page) == 0, is_whole = is_read;
    inspection->pages++;
    if (!is_read)
        tell_damage(inspection, subject);
    for (int i = 0; is_read && height > 0 && i < TREE_FANOUT; i++)
        is_whole &= inspect(inspection, subject, page[i], height - 1);
    *finding = (struct finding){ ref.checksum, is_whole ? WHOLE : DAMAGED };
    return is_whole;
}

static const char *describe(const struct manifest *manifest, uint64_t owner, char spare[static 32])
{
    if (owner == 0)
        return "the list of operators or of nodes";
    for (size_t i = 0; i < manifest->count; i++)
        if (manifest->entries[i].owner == owner)
            return manifest->entries[i].text;
    snprintf(spare, 32, "operator %016" PRIx64, owner);
    return spare;
}

static bool inspect_spaces(struct inspection *inspection, const struct snapshot *part,
                           const struct directory *directory, struct shards *sound)
{
    uint64_t number = part->record.id.number;
    struct shards damaged = { 0 };
    /* If this meets damage, the walk below meets it too, and operators go by their numbers. */
    struct operators operators = { 0 };
    operators_add_part(&operators, inspection->file, part);
    for (size_t i = 0; i < directory_count(directory); i++) {
        const struct directory_entry *entry = &directory_entries(directory)[i];
        char spare[32];
        struct subject subject = { number,
                                   describe(&operators.manifest, entry->name.owner, spare) };
        if (!inspect(inspection, &subject, entry->tree.root, entry->tree.height))
            shards_add(&damaged, entry->name.group);
    }
    operators_free(&operators);
    *sound = shards_union(*sound, shards_minus(part->held, damaged));
    return shards_count(damaged) == 0;
}

int inspect_part(struct inspection *inspection, const struct snapshot *part, struct shards *sound)
{
    uint64_t number = part->record.id.number;
    if (!inspect(inspection, &(struct subject){ number, "the directory of all operators" },
                 part->directory.root, part->directory.height))
        return 0;
    struct directory directory;
    int result = directory_load(&directory, inspection->file, part);
    if (result == 0)
        result = inspect_spaces(inspection, part, &directory, sound);
    directory_free(&directory);
    return result;
}
