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

enum { TREE_FANOUT_BITS = 8, TREE_FANOUT = 1 << TREE_FANOUT_BITS };

/* How many pages a node of this height covers. */
static inline uint64_t tree_span(uint32_t height)
{
    return UINT64_C(1) << (TREE_FANOUT_BITS * height);
}

struct tree_leaf {
    uint32_t page;
    struct page_ref ref;
};

/* Sets leaves, given in rising order. Writes new nodes, and leaves the old tree whole. */
int tree_update(struct pagefile *file, struct tree *tree, const struct tree_leaf *leaves,
                size_t count);

/* Fills `refs`, of tree->pages zeroed entries. */
int tree_list(const struct pagefile *file, const struct tree *tree, struct page_ref *refs);

/* One of them, which may be beyond the end. */
int tree_find(const struct pagefile *file, const struct tree *tree, uint32_t page,
              struct page_ref *ref);

/* Reads every node and leaf. */
int tree_check(const struct pagefile *file, const struct tree *tree);

/* Calls pagefile_keep() for every node and leaf. */
int tree_keep(struct pagefile *file, const struct tree *tree);
