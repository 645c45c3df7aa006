#include "state/pager.h"

#include <stdlib.h>
#include <string.h>

/* 4 MiB. A large state may copy a quarter of itself, as far as its budget has room. */
enum { COPIES_MIN = 1024 };

void pager_open(struct pager *pager, struct archive *archive)
{
    *pager = (struct pager){ .dirty.first = 1, .frozen.first = 1, .archive = archive };
    pager->copies_max = COPIES_MIN;
}

void pager_close(struct pager *pager)
{
    frames_close(&pager->memory);
    free(pager->dirty.list);
    free(pager->frozen.list);
}

char *pager_bring_in(struct pager *pager, struct stored_space *stored, uint32_t page)
{
    char *frame =
        stored ? stored->fetch(stored, page, &pager->memory) : frames_take(&pager->memory);
    if (frame && !stored)
        memset(frame, 0, PAGE_BYTES);
    pager->frames += frame != NULL;
    return frame;
}

static void reclaim(struct pager *pager)
{
    size_t saved = atomic_load_explicit(&pager->saved, memory_order_acquire);
    for (; pager->copies > 0 && pager->reclaimed < saved; pager->reclaimed++) {
        const struct change *change = &pager->frozen.list[pager->reclaimed];
        if (change->superseded) {
            frames_give(&pager->memory, change->frame);
            pager->frames--;
            pager->copies--;
        }
    }
    pager->reclaimed = saved;
}

bool pager_must_wait(struct pager *pager)
{
    if (pager->copies > 0)
        reclaim(pager);
    return pager->copies >= pager->copies_max;
}

static int make_room(struct changes *changes)
{
    if (changes->count < changes->capacity)
        return 0;
    size_t capacity = MAX(changes->capacity * 2, 64);
    struct change *list = realloc(changes->list, capacity * sizeof *list);
    if (!list)
        return error_no_memory();
    changes->list = list;
    changes->capacity = capacity;
    return 0;
}

static bool is_unsaved(struct pager *pager, uint64_t number)
{
    return number >= pager->frozen.first &&
           number - pager->frozen.first >=
               atomic_load_explicit(&pager->saved, memory_order_acquire);
}

int pager_note_change(struct pager *pager, struct change *change, uint64_t *number)
{
    TRY(make_room(&pager->dirty));
    if (is_unsaved(pager, *number)) {
        char *copy = frames_take(&pager->memory);
        if (!copy)
            return error_code();
        change->frame = memcpy(copy, change->frame, PAGE_BYTES);
        pager->frozen.list[*number - pager->frozen.first].superseded = true;
        pager->frames++;
        pager->copies++;
    }
    *number = pager->dirty.first + pager->dirty.count;
    pager->dirty.list[pager->dirty.count++] = *change;
    return 0;
}

int pager_freeze(struct pager *pager)
{
    TRY(pager_check(pager));
    reclaim(pager);
    if (pager->reclaimed < pager->frozen.count)
        return error_set(EPROTO, "a snapshot began before the previous one was written");
    struct changes spent = pager->frozen;
    pager->frozen = pager->dirty;
    pager->dirty = (struct changes){ spent.list, 0, spent.capacity,
                                     pager->frozen.first + pager->frozen.count };
    pager->reclaimed = 0;
    uint64_t room = pager->account ? account_room(pager->account, pager->frames) : UINT64_MAX;
    pager->copies_max = MAX(COPIES_MIN, MIN(pager->frames / 4, room));
    pager_saved(pager, 0);
    return 0;
}

char *pager_fail(struct pager *pager)
{
    if (!pager->error.code)
        pager->error = *error_last();
    return memset(pager->zeros, 0, PAGE_BYTES);
}
