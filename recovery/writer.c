#include "recovery/writer.h"

#include <stdlib.h>

#include "base/sort.h"

/* Arrays with an item for each frozen page. The values of keyed items index the pager's list. */
struct writer {
    const struct change *changes;
    size_t count;
    struct keyed *order, *spare;
    struct page_ref *refs; /* as the pager's list */
    struct tree_leaf *leaves;
};

/* By address, which memory delivers twice as fast as the order of first change. */
static int write_pages(struct writer *self, struct pager *pager, struct pagefile *file)
{
    for (size_t i = 0; i < self->count; i++)
        self->order[i] = (struct keyed){ (uintptr_t)self->changes[i].frame, i };
    const struct keyed *sorted = sort_keyed(self->order, self->spare, self->count);
    for (size_t at = 0; at < self->count; at += PAGE_BATCH) {
        size_t count = MIN(self->count - at, PAGE_BATCH);
        const char *frames[PAGE_BATCH];
        struct page_ref refs[PAGE_BATCH];
        for (size_t i = 0; i < count; i++)
            frames[i] = (const char *)sorted[at + i].key;
        TRY(pagefile_write_batch(file, frames, refs, count));
        pager_saved(pager, frames[count - 1]);
        for (size_t i = 0; i < count; i++)
            self->refs[sorted[at + i].value] = refs[i];
    }
    pager_saved_all(pager);
    return 0;
}

static int update_tables(struct writer *self, struct pagefile *file, struct directory *directory)
{
    for (size_t i = 0; i < self->count; i++)
        self->order[i] =
            (struct keyed){ (uint64_t)self->changes[i].ordinal << 32 | self->changes[i].page, i };
    const struct keyed *sorted = sort_keyed(self->order, self->spare, self->count);
    for (size_t from = 0, to = 0; from < self->count; from = to) {
        for (; to < self->count && sorted[to].key >> 32 == sorted[from].key >> 32; to++)
            self->leaves[to - from] =
                (struct tree_leaf){ (uint32_t)sorted[to].key, self->refs[sorted[to].value] };
        struct directory_entry *entry =
            directory_add(directory, self->changes[sorted[from].value].space);
        if (!entry)
            return error_code();
        TRY(tree_update(file, &entry->tree, self->leaves, to - from));
    }
    return 0;
}

int write_frozen(struct pager *pager, struct pagefile *file, struct directory *directory)
{
    size_t count = pager->frozen.count;
    struct writer self = {
        .changes = pager->frozen.list,
        .count = count,
        .order = malloc((count + 1) * sizeof *self.order),
        .spare = malloc((count + 1) * sizeof *self.spare),
        .refs = malloc((count + 1) * sizeof *self.refs),
        .leaves = malloc((count + 1) * sizeof *self.leaves),
    };
    int result = self.order && self.spare && self.refs && self.leaves
                     ? write_pages(&self, pager, file)
                     : error_no_memory();
    if (result == 0)
        result = update_tables(&self, file, directory);
    free(self.order);
    free(self.spare);
    free(self.refs);
    free(self.leaves);
    return result;
}
