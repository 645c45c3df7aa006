#include "tools/drill/damage.h"

#include <fcntl.h>
#include <libpmemobj.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "recovery/catalog.h"
#include "recovery/directory.h"
#include "recovery/places.h"

enum {
    POOL_HEADER_BYTES = 2048, /* libpmemobj checks only the first half of its header */
    RECORD_BYTES = offsetof(struct catalog_contents, history.kept[1]),
};

/* Bytes of a file that the next restore relies on. */
struct region {
    struct path file;
    off_t offset;
    size_t length;
    const char *what;
};

static int page_region(struct region *region, const char *folder, struct page_ref ref,
                       const char *what)
{
    region->offset = (off_t)(place_page(ref.place) * PAGE_BYTES);
    region->length = PAGE_BYTES;
    region->what = what;
    return path_format(&region->file, "%s/pages-%05lu", folder, place_file(ref.place));
}

/* A page of zeros is not stored, so the search goes on from there. Leaves `ref` if all are. */
static int choose_leaf(const struct pagefile *file, const struct tree *tree, uint64_t *random,
                       struct page_ref *ref)
{
    struct page_ref *leaves = calloc((size_t)tree->pages + 1, sizeof *leaves);
    int result = leaves ? tree_list(file, tree, leaves) : error_no_memory();
    uint64_t first = random_below(random, tree->pages);
    for (uint32_t i = 0; result == 0 && i < tree->pages && !ref->place; i++)
        *ref = leaves[(first + i) % tree->pages];
    free(leaves);
    return result;
}

static int choose_page(struct region *region, const char *folder, const struct pagefile *file,
                       const struct directory *directory, uint64_t *random)
{
    uint64_t count = directory_count(directory), kind = random_below(random, 8);
    struct page_ref leaf = { 0 };
    if (count && kind > 0) {
        const struct tree *tree = &directory_entries(directory)[random_below(random, count)].tree;
        if (kind == 1 && tree->height)
            return page_region(region, folder, tree->root, "a page table");
        TRY(choose_leaf(file, tree, random, &leaf));
    }
    if (leaf.place)
        return page_region(region, folder, leaf, "a page of state");
    if (!directory->tree.root.place)
        return error_set(ENODATA, "%s has no page to damage", folder);
    return page_region(region, folder, directory->tree.root, "the snapshot's directory");
}

static int find_in_pages(struct region *region, const char *folder, uint64_t *random)
{
    struct catalog_contents contents;
    struct catalog *catalog = catalog_open(folder, &contents);
    if (!catalog)
        return error_code();
    catalog_close(catalog);
    const struct snapshot *newest = history_newest(&contents.history);
    struct pagefile *file = pagefile_open(folder, false);
    struct directory directory = { 0 };
    int result = file ? directory_load(&directory, file, newest) : error_code();
    if (result == 0)
        result = choose_page(region, folder, file, &directory, random);
    directory_free(&directory);
    pagefile_close(file);
    return result;
}

static int find_in_catalog(struct region *region, const char *folder, uint64_t *random)
{
    *region = (struct region){ .length = POOL_HEADER_BYTES, .what = "the pool's header" };
    TRY(path_format(&region->file, "%s/catalog", folder));
    if (random_below(random, 4) == 0)
        return 0;
    PMEMobjpool *pool = pmemobj_open(region->file.text, NULL);
    if (!pool)
        return error_set(EIO, "cannot open %s: %s", region->file.text, pmemobj_errormsg());
    const PMEMoid *record = pmemobj_direct(pmemobj_root(pool, 0));
    region->offset = record ? (off_t)record->off : 0;
    region->length = RECORD_BYTES;
    region->what = "the catalog's record";
    pmemobj_close(pool);
    return 0;
}

/* Returns whether the file reaches that far. */
static int transfer(const struct damage *damage, bool writing, char *bytes)
{
    int fd = open(damage->file.text, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? 0 : error_errno("cannot open %s", damage->file.text);
    ssize_t moved = writing ? pwrite(fd, bytes, DAMAGE_BYTES, damage->offset)
                            : pread(fd, bytes, DAMAGE_BYTES, damage->offset);
    int result =
        moved < 0 ? error_errno("cannot change %s", damage->file.text) : moved == DAMAGE_BYTES;
    close(fd);
    return result;
}

int damage_do(struct damage *damage, const char *folder, const struct damage_order *order)
{
    uint64_t random = order->random;
    bool one_bit = random_below(&random, 2);
    struct region region = { 0 };
    TRY(order->target == DAMAGE_PAGE ? find_in_pages(&region, folder, &random)
                                     : find_in_catalog(&region, folder, &random));
    damage->file = region.file;
    damage->offset = region.offset + (off_t)random_below(&random, region.length - DAMAGE_BYTES + 1);
    int found = transfer(damage, false, damage->good);
    if (found <= 0)
        return found ?: error_set(ENODATA, "%s lacks %s", damage->file.text, region.what);
    size_t first = one_bit ? random_below(&random, DAMAGE_BYTES) : 0;
    memcpy(damage->bad, damage->good, DAMAGE_BYTES);
    for (size_t i = first; i < (one_bit ? first + 1 : DAMAGE_BYTES); i++)
        damage->bad[i] = (char)(damage->good[i] ^ (one_bit ? 1U << random_below(&random, 8)
                                                           : 1 + random_below(&random, 255)));
    snprintf(damage->story, sizeof damage->story, "%s at byte %jd, in %s",
             one_bit ? "a bit is flipped" : "garbage is written",
             (intmax_t)damage->offset + (intmax_t)first, region.what);
    return transfer(damage, true, damage->bad);
}

int damage_mend(struct damage *damage)
{
    char now[DAMAGE_BYTES];
    int found = transfer(damage, false, now);
    /* A job that did not need the bytes may have put others in their place. */
    if (found <= 0 || memcmp(now, damage->bad, DAMAGE_BYTES) != 0)
        return found;
    return transfer(damage, true, damage->good);
}
