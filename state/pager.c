#include "state/pager.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLAB_FRAMES = 256,
    COPIES_MIN = 1024, /* 4 MiB; a large state may copy a quarter of itself */
};

struct slab {
    struct slab *older;
    _Alignas(64) char frames[SLAB_FRAMES][PAGE_BYTES];
};

void pager_open(struct pager *pager, struct archive *archive)
{
    *pager = (struct pager){ .dirty.first = 1, .frozen.first = 1, .archive = archive };
    pager->copies_max = COPIES_MIN;
}

void pager_close(struct pager *pager)
{
    for (struct slab *slab = pager->slabs, *older; slab; slab = older) {
        older = slab->older;
        free(slab);
    }
    free(pager->dirty.list);
    free(pager->frozen.list);
}

char *pager_take_frame(struct pager *pager)
{
    char *frame = pager->free_frames;
    if (frame) {
        memcpy(&pager->free_frames, frame, sizeof(char *));
        pager->frames++;
        return frame;
    }
    if (pager->slab_left == 0) {
        struct slab *slab = aligned_alloc(_Alignof(struct slab), sizeof *slab);
        if (!slab) {
            error_no_memory();
            return NULL;
        }
        slab->older = pager->slabs;
        pager->slabs = slab;
        pager->slab_left = SLAB_FRAMES;
    }
    pager->frames++;
    return pager->slabs->frames[SLAB_FRAMES - pager->slab_left--];
}

static void free_frame(struct pager *pager, char *frame)
{
    memcpy(frame, &pager->free_frames, sizeof(char *));
    pager->free_frames = frame;
    pager->frames--;
}

static void reclaim(struct pager *pager)
{
    size_t saved = atomic_load_explicit(&pager->saved, memory_order_acquire);
    for (; pager->copies > 0 && pager->reclaimed < saved; pager->reclaimed++) {
        const struct change *change = &pager->frozen.list[pager->reclaimed];
        if (change->superseded) {
            free_frame(pager, change->frame);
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
        char *copy = pager_take_frame(pager);
        if (!copy)
            return error_code();
        change->frame = memcpy(copy, change->frame, PAGE_BYTES);
        pager->frozen.list[*number - pager->frozen.first].superseded = true;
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
    pager->copies_max = MAX(COPIES_MIN, pager->frames / 4);
    pager_saved(pager, 0);
    return 0;
}

char *pager_fail(struct pager *pager)
{
    if (!pager->error.code)
        pager->error = *error_last();
    return memset(pager->zeros, 0, PAGE_BYTES);
}
