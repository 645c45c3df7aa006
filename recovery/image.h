/*
 * A restored snapshot, as the archive from which spaces bring in their pages on first touch.
 *
 * Later snapshots reuse the places of whatever they replace. That is safe, because a page is
 * replaced only after it was brought in, and a space's page table is read whole before its first
 * page is.
 */
#pragma once

#include "recovery/directory.h"

struct image {
    struct archive archive;
    const struct pagefile *file;
    struct directory directory;
    struct page_ref **tables; /* for each entry: NULL until its space is first touched */
};

int image_open(struct image *image, const struct pagefile *file, struct tree tree);
/* Takes a zeroed image, and one that failed to open. Leaves it zeroed. */
void image_close(struct image *image);
