#include "recovery/pagefile.h"

#include <libpmem.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/fault.h"
#include "base/files.h"
#include "state/pager.h"

/* Files double from 1 MiB to 256 MiB, so that small state stays small. */
enum { SEGMENT_BITS = 16, FIRST_SEGMENT_BITS = 8, SEGMENTS_MAX = 1 << 16 };

struct segment {
    char *pages;
    bool is_pmem;
    uint32_t unsynced_from, unsynced_to; /* pages */
    uint64_t taken[];                    /* a bit for each page */
};

struct pagefile {
    struct path folder;
    struct segment *segments[SEGMENTS_MAX];
    atomic_uint count;
    uint64_t search_from;  /* no place before this one is free; counted from 0 */
    struct buffer retired; /* of uint64_t places */
    uint64_t pages_written;
};

static size_t pages_in(uint64_t segment)
{
    return (size_t)1 << MIN(FIRST_SEGMENT_BITS + segment, SEGMENT_BITS);
}

static uint64_t segment_of(uint64_t place)
{
    return (place - 1) >> SEGMENT_BITS;
}

static size_t page_of(uint64_t place)
{
    return (place - 1) % (1 << SEGMENT_BITS);
}

static int segment_path(const char *folder, uint64_t segment, struct path *path)
{
    return path_format(path, "%s/pages-%05lu", folder, segment);
}

static int check_size(const char *path, size_t bytes)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return error_errno("cannot open %s", path);
    if ((size_t)status.st_size != bytes)
        return error_set(EBADMSG, "%s is damaged: it has %zu bytes, not %zu", path,
                         (size_t)status.st_size, bytes);
    return 0;
}

static int map_segment(struct pagefile *file, const char *path)
{
    size_t pages = pages_in(file->count), length;
    int is_pmem;
    TRY(check_size(path, pages * PAGE_BYTES));
    char *mapped = pmem_map_file(path, 0, 0, 0, &length, &is_pmem);
    if (!mapped)
        return error_errno("cannot map %s", path);
    struct segment *segment = calloc(1, sizeof *segment + pages / 8);
    if (!segment) {
        pmem_unmap(mapped, length);
        return error_no_memory();
    }
    segment->pages = mapped;
    segment->is_pmem = is_pmem;
    file->segments[file->count] = segment;
    file->count++;
    return 0;
}

/* All of its blocks are allocated now, because a full disk under a mapping would be SIGBUS. */
static int add_segment(struct pagefile *file)
{
    struct path draft, path;
    if (file->count == SEGMENTS_MAX)
        return error_set(ENOSPC, "%s has reached its limit of 16 TiB", file->folder.text);
    TRY(path_format(&draft, "%s/pages.new", file->folder.text));
    TRY(segment_path(file->folder.text, file->count, &path));
    size_t length = pages_in(file->count) * PAGE_BYTES;
    unlink(draft.text);
    void *mapped =
        pmem_map_file(draft.text, length, PMEM_FILE_CREATE | PMEM_FILE_EXCL, 0600, NULL, NULL);
    if (!mapped)
        return error_errno("cannot create %s", path.text);
    pmem_unmap(mapped, length);
    TRY(file_install(draft.text, path.text, file->folder.text));
    return map_segment(file, path.text);
}

static int map_existing(struct pagefile *file, const char *folder)
{
    TRY(path_format(&file->folder, "%s", folder));
    while (file->count < SEGMENTS_MAX) {
        struct path path;
        TRY(segment_path(file->folder.text, file->count, &path));
        int found = path_exists(path.text);
        if (found <= 0)
            return found;
        TRY(map_segment(file, path.text));
    }
    return 0;
}

int pagefile_exists(const char *folder)
{
    struct path path;
    TRY(segment_path(folder, 0, &path));
    return path_exists(path.text);
}

struct pagefile *pagefile_open(const char *folder)
{
    struct pagefile *file = calloc(1, sizeof *file);
    if ((file ? map_existing(file, folder) : error_no_memory()) < 0) {
        pagefile_close(file);
        return NULL;
    }
    return file;
}

void pagefile_close(struct pagefile *file)
{
    if (!file)
        return;
    for (unsigned i = 0; i < file->count; i++) {
        pmem_unmap(file->segments[i]->pages, pages_in(i) * PAGE_BYTES);
        free(file->segments[i]);
    }
    buffer_free(&file->retired);
    free(file);
}

uint64_t page_checksum(const void *page)
{
    return XXH3_64bits(page, PAGE_BYTES);
}

static int damaged(const struct pagefile *file, struct page_ref ref)
{
    struct path path;
    TRY(segment_path(file->folder.text, segment_of(ref.place), &path));
    return error_set(EBADMSG, "%s: page %zu of the snapshot is damaged", path.text,
                     page_of(ref.place));
}

static int check_place(const struct pagefile *file, struct page_ref ref)
{
    unsigned count = file->count;
    if (segment_of(ref.place) < count)
        return page_of(ref.place) < pages_in(segment_of(ref.place)) ? 0 : damaged(file, ref);
    /* Files after a gap are not mapped, so it is the gap that the user must fill. */
    struct path path;
    TRY(segment_path(file->folder.text, count, &path));
    return error_set(EBADMSG, "%s is missing, and the snapshot needs it", path.text);
}

int pagefile_read(const struct pagefile *file, struct page_ref ref, void *page)
{
    if (!ref.place) {
        memset(page, 0, PAGE_BYTES);
        return 0;
    }
    TRY(check_place(file, ref));
    const struct segment *segment = file->segments[segment_of(ref.place)];
    memcpy(page, segment->pages + page_of(ref.place) * PAGE_BYTES, PAGE_BYTES);
    return page_checksum(page) == ref.checksum ? 0 : damaged(file, ref);
}

static uint64_t *taken_word(struct pagefile *file, uint64_t place)
{
    return &file->segments[segment_of(place)]->taken[page_of(place) / 64];
}

static uint64_t taken_bit(uint64_t place)
{
    return UINT64_C(1) << page_of(place) % 64;
}

/* The lowest free place, which keeps the files compact. */
static int take_place(struct pagefile *file, uint64_t *place)
{
    for (;;) {
        uint64_t first = file->search_from / 64 * 64 + 1;
        if (segment_of(first) == file->count)
            TRY(add_segment(file));
        if (page_of(first) >= pages_in(segment_of(first))) {
            file->search_from = (segment_of(first) + 1) << SEGMENT_BITS;
            continue;
        }
        uint64_t *word = taken_word(file, first);
        if (~*word) {
            *place = first + (uint64_t)__builtin_ctzll(~*word);
            *word |= taken_bit(*place);
            return 0;
        }
        file->search_from = first + 63;
    }
}

int pagefile_write(struct pagefile *file, const void *page, struct page_ref *ref)
{
    if ((errno = fault_reach(FAULT_PAGE_WRITE)))
        return error_errno("cannot write the pages in %s", file->folder.text);
    TRY(take_place(file, &ref->place));
    ref->checksum = page_checksum(page);
    struct segment *segment = file->segments[segment_of(ref->place)];
    uint32_t at = (uint32_t)page_of(ref->place);
    if (segment->is_pmem) {
        pmem_memcpy_nodrain(segment->pages + (size_t)at * PAGE_BYTES, page, PAGE_BYTES);
    } else {
        memcpy(segment->pages + (size_t)at * PAGE_BYTES, page, PAGE_BYTES);
        segment->unsynced_from = segment->unsynced_to ? MIN(segment->unsynced_from, at) : at;
        segment->unsynced_to = MAX(segment->unsynced_to, at + 1);
    }
    file->pages_written++;
    return 0;
}

int pagefile_sync(struct pagefile *file)
{
    pmem_drain();
    for (unsigned i = 0; i < file->count; i++) {
        struct segment *segment = file->segments[i];
        size_t from = segment->unsynced_from, to = segment->unsynced_to;
        if (to && pmem_msync(segment->pages + from * PAGE_BYTES, (to - from) * PAGE_BYTES) < 0)
            return error_errno("cannot sync the pages in %s", file->folder.text);
        segment->unsynced_from = segment->unsynced_to = 0;
    }
    return 0;
}

uint64_t pagefile_pages_written(const struct pagefile *file)
{
    return file->pages_written;
}

void pagefile_free_all(struct pagefile *file)
{
    for (unsigned i = 0; i < file->count; i++)
        memset(file->segments[i]->taken, 0, pages_in(i) / 8);
    file->retired.length = 0;
    file->search_from = 0;
}

int pagefile_keep(struct pagefile *file, struct page_ref ref)
{
    TRY(check_place(file, ref));
    *taken_word(file, ref.place) |= taken_bit(ref.place);
    return 0;
}

int pagefile_retire(struct pagefile *file, struct page_ref ref)
{
    if (ref.place)
        buffer_append(&file->retired, &ref.place, sizeof ref.place);
    return buffer_check(&file->retired);
}

void pagefile_free_retired(struct pagefile *file)
{
    const uint64_t *places = (const uint64_t *)file->retired.data;
    for (size_t i = 0; i < file->retired.length / sizeof *places; i++) {
        *taken_word(file, places[i]) &= ~taken_bit(places[i]);
        file->search_from = MIN(file->search_from, places[i] - 1);
    }
    file->retired.length = 0;
}
