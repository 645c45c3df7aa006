#include "recovery/image.h"

#include <stdlib.h>

static bool holds(struct archive *archive, struct space_name name)
{
    return directory_find(&CONTAINER_OF(archive, struct image, archive)->directory, name);
}

/* Leaves no table on failure: its gaps would pass for pages of zeros. */
static int read_table(const struct pagefile *file, const struct tree *tree, struct page_ref **table)
{
    struct page_ref *refs = calloc(tree->pages, sizeof *refs);
    int result = refs ? tree_list(file, tree, refs) : error_no_memory();
    if (result < 0)
        free(refs);
    else
        *table = refs;
    return result;
}

static int load(struct archive *archive, struct space_name name, uint32_t page, void *frame)
{
    struct image *image = CONTAINER_OF(archive, struct image, archive);
    const struct directory_entry *entry = directory_find(&image->directory, name);
    struct page_ref **table = &image->tables[entry - directory_entries(&image->directory)];
    if (!*table)
        TRY(read_table(image->file, &entry->tree, table));
    struct page_ref zeros = { 0 };
    return pagefile_read(image->file, page < entry->tree.pages ? (*table)[page] : zeros, frame);
}

int image_open(struct image *image, const struct pagefile *file, struct tree tree)
{
    *image = (struct image){ .archive = { holds, load }, .file = file };
    TRY(directory_load(&image->directory, file, tree));
    image->tables = calloc(directory_count(&image->directory) + 1, sizeof(struct page_ref *));
    return image->tables ? 0 : error_no_memory();
}

void image_close(struct image *image)
{
    for (size_t i = 0; image->tables && i < directory_count(&image->directory); i++)
        free(image->tables[i]);
    free(image->tables);
    directory_free(&image->directory);
    *image = (struct image){ 0 };
}
