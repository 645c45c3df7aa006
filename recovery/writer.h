/* Takes a pager's frozen pages to the page files, and into the page tables of a directory. */
#pragma once

#include "recovery/directory.h"

/* Where a page goes besides, while it is frozen and in the cache. */
struct copier {
    int (*copy)(struct copier *copier, const struct change *change, uint64_t checksum);
};

/* `copier` may be NULL. */
int write_frozen(struct pager *pager, struct pagefile *file, struct directory *directory,
                 struct copier *copier);

/* Its second half: `refs` says where each changed page has been written. */
int write_tables(struct pagefile *file, struct directory *directory, const struct change *changes,
                 const struct page_ref *refs, size_t count);
