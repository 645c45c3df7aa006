#include "tools/state/operators.h"

#include "recovery/image.h"

static int load_manifest(struct operators *operators, struct pager *pager)
{
    struct manifest *manifest = &operators->manifest;
    struct space space;
    space_open(&space, pager, MANIFEST_SPACE);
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
static bool names_files(struct pager *pager, const struct manifest_entry *sink)
{
    struct space space;
    space_open(&space, pager, (struct space_name){ .owner = sink->owner });
    bool any = space_get(&space, 0) != 0;
    space_close(&space);
    return any;
}

static int add_shares(struct operators *operators, struct pager *pager,
                      const struct directory *directory)
{
    if (!operators->shares)
        TRY(load_manifest(operators, pager));
    for (size_t i = 0; i < operators->manifest.count; i++) {
        const struct manifest_entry *entry = &operators->manifest.entries[i];
        operators->shares[i].bytes += directory_pages_of(directory, entry->owner) * PAGE_BYTES;
        operators->shares[i].names_files |= *entry->folder && names_files(pager, entry);
    }
    return pager_check(pager);
}

int operators_add_part(struct operators *operators, const struct pagefile *file, struct tree part)
{
    struct image image;
    int result = image_open(&image, file, part);
    if (result == 0) {
        struct pager pager;
        pager_open(&pager, &image.archive);
        result = add_shares(operators, &pager, &image.directory);
        pager_close(&pager);
    }
    image_close(&image);
    return result;
}
