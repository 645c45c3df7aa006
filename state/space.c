#include "state/space.h"

#include <stdlib.h>
#include <string.h>

void space_open(struct space *space, struct pager *pager, struct space_name name)
{
    struct archive *archive = pager->archive;
    *space = (struct space){ .pager = pager, .name = name };
    space->stored = archive && archive->holds(archive, name);
}

void space_close(struct space *space)
{
    free(space->pages);
    *space = (struct space){ 0 };
}

static int make_slot(struct space *space, uint64_t page)
{
    if (page < space->page_count)
        return 0;
    if (page >= SPACE_PAGES_MAX)
        return error_set(EFBIG, "one key group has outgrown its limit of 32 GiB");
    uint64_t count = MAX(page + 1, space->page_count * 2);
    struct page_slot *pages = realloc(space->pages, count * sizeof *pages);
    if (!pages)
        return error_no_memory();
    memset(pages + space->page_count, 0, (count - space->page_count) * sizeof *pages);
    space->pages = pages;
    space->page_count = count;
    return 0;
}

static int bring_in(struct space *space, uint64_t page)
{
    struct pager *pager = space->pager;
    TRY(pager_check(pager));
    TRY(make_slot(space, page));
    if (space->pages[page].frame)
        return 0;
    char *frame = pager_take_frame(pager);
    if (!frame)
        return error_code();
    if (space->stored)
        TRY(pager->archive->load(pager->archive, space->name, (uint32_t)page, frame));
    else
        memset(frame, 0, PAGE_BYTES);
    space->pages[page].frame = frame;
    return 0;
}

char *space_fail(struct space *space)
{
    space->page_count = 0;
    return pager_fail(space->pager);
}

const char *space_bring_in(struct space *space, uint64_t page)
{
    return bring_in(space, page) < 0 ? space_fail(space) : space->pages[page].frame;
}

char *space_make_dirty(struct space *space, uint64_t page)
{
    if (bring_in(space, page) < 0)
        return space_fail(space);
    struct page_slot *slot = &space->pages[page];
    struct change change = { space->name, (uint32_t)page, false, slot->frame };
    if (pager_note_change(space->pager, &change, &slot->change) < 0)
        return space_fail(space);
    slot->frame = change.frame;
    return slot->frame;
}

static size_t piece_at(uint64_t address, size_t length)
{
    return MIN(length, PAGE_BYTES - address % PAGE_BYTES);
}

void space_load(struct space *space, uint64_t address, void *to, size_t length)
{
    for (size_t done = 0, piece; done < length; done += piece) {
        piece = piece_at(address + done, length - done);
        memcpy((char *)to + done, space_read(space, address + done), piece);
    }
}

void space_store(struct space *space, uint64_t address, const void *from, size_t length)
{
    for (size_t done = 0, piece; done < length; done += piece) {
        piece = piece_at(address + done, length - done);
        if (memcmp(space_read(space, address + done), (const char *)from + done, piece) != 0)
            memcpy(space_write(space, address + done), (const char *)from + done, piece);
    }
}

bool space_equals(struct space *space, uint64_t address, const void *bytes, size_t length)
{
    for (size_t done = 0, piece; done < length; done += piece) {
        piece = piece_at(address + done, length - done);
        if (memcmp(space_read(space, address + done), (const char *)bytes + done, piece) != 0)
            return false;
    }
    return true;
}
