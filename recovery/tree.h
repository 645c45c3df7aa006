/* The page table of one space: a copy-on-write radix tree whose nodes are pages of references. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "recovery/pagefile.h"

/* Stored format. All zeros is a tree of no pages. */
struct tree {
    struct page_ref root;
    uint32_t pages;  /* one more than the highest page number */
    uint32_t height; /* 0 if the root is page 0 itself */
};

struct tree_leaf {
    uint32_t page;
    struct page_ref ref;
};

/* Sets leaves, given in rising order. Writes new nodes, and retires all that is replaced. */
int tree_update(struct pagefile *file, struct tree *tree, const struct tree_leaf *leaves,
                size_t count);

/* Fills `refs`, of tree->pages zeroed entries. */
int tree_list(const struct pagefile *file, const struct tree *tree, struct page_ref *refs);

/* Calls pagefile_keep() for every node and leaf. */
int tree_keep(struct pagefile *file, const struct tree *tree);
