#include "tools/state/operators.h"

#include "recovery/image.h"
#include "recovery/roster.h"

static int load_manifest(struct operators *operators, struct pager *pager, uint32_t ledger)
{
    struct manifest *manifest = &operators->manifest;
    struct space space;
    space_open(&space, pager, (struct space_name){ 0, ledger, PART_MANIFEST });
    int result = manifest_load(manifest, &space);
    space_close(&space);
    if (result == 0)
        operators->shares = ARENA_NEW(&manifest->arena, struct operator_share, manifest->count + 1);
    if (operators->shares)
        return 0;
    manifest->count = 0;
    return error_code();
}

/* A file sink's space starts with the number of files that it has staged. */
static bool names_files(struct pager *pager, const struct manifest_entry *sink, uint32_t ledger)
{
    struct space space;
    space_open(&space, pager, (struct space_name){ sink->owner, ledger, 0 });
    bool any = space_get(&space, 0) != 0;
    space_close(&space);
    return any;
}

static int read_ledger(struct operators *operators, struct pager *pager, uint32_t ledger)
{
    if (!operators->shares)
        TRY(load_manifest(operators, pager, ledger));
    for (size_t i = 0; i < operators->manifest.count; i++) {
        const struct manifest_entry *entry = &operators->manifest.entries[i];
        operators->shares[i].names_files |= *entry->folder && names_files(pager, entry, ledger);
    }
    return pager_check(pager);
}

static int add_shares(struct operators *operators, struct pager *pager,
                      const struct directory *directory, struct shards held)
{
    struct shards fresh = shards_minus(held, operators->counted);
    struct directory uncounted = { 0 };
    operators->counted = shards_union(operators->counted, held);
    for (uint32_t shard = KEYED_SHARDS; shard < SHARDS; shard++)
        if (shards_has(&fresh, shard))
            TRY(read_ledger(operators, pager, shard));
    int result = directory_merge(&uncounted, directory, &fresh);
    for (size_t i = 0; i < operators->manifest.count; i++)
        operators->shares[i].bytes +=
            directory_pages_of(&uncounted, operators->manifest.entries[i].owner) * PAGE_BYTES;
    directory_free(&uncounted);
    return result;
}

int operators_add_part(struct operators *operators, const struct pagefile *file,
                       const struct snapshot *part)
{
    struct image image;
    int result = image_open(&image, file, part);
    if (result == 0) {
        struct pager pager;
        pager_open(&pager, &image.archive);
        result = add_shares(operators, &pager, &image.directory, part->held);
        pager_close(&pager);
    }
    image_close(&image);
    return result;
}
