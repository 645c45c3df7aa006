#include "state/map.h"

#include <string.h>

#include "base/hash.h"

/*
 * A slot is 0, or the low 32 bits of a key's hash above its row's address in words. The low bits
 * of the hash choose the bucket and the top ones the slot at which linear probing starts.
 */
enum {
    ROOT_COUNT = 0,
    ROOT_SPLITS = 1, /* the number of buckets, less one */

    SLOTS = PAGE_BYTES / 8,
    /* A bucket that is next to split holds twice the mean: 384, which is 6 deviations from full. */
    MEAN_LOAD = 192,

    WARM_WORDS_MAX = 64,
};

static uint32_t hash_of(struct map_key key)
{
    return (uint32_t)hash_words(key.words, key.count);
}

static uint32_t home_of(uint64_t slot)
{
    return (uint32_t)(slot >> 55);
}

static uint64_t row_of(uint64_t slot)
{
    return (slot & UINT32_MAX) * 8;
}

static uint64_t bucket_count(struct map *map)
{
    return space_get(&map->heap, heap_root(ROOT_SPLITS)) + 1;
}

/* The largest power of two that is at most `buckets`: how many there were when the round began. */
static uint64_t round_of(uint64_t buckets)
{
    return UINT64_C(1) << (63 - __builtin_clzll(buckets));
}

/* The address of the bucket for a hash. */
static uint64_t bucket_for(struct map *map, uint32_t hash)
{
    uint64_t buckets = bucket_count(map), round = round_of(buckets);
    uint64_t bucket = hash & (2 * round - 1);
    return (bucket < buckets ? bucket : bucket - round) * PAGE_BYTES;
}

/* Where in its bucket the key's slot is, or -1. */
static int locate(struct map *map, const uint64_t *slots, uint32_t hash, struct map_key key)
{
    for (uint32_t i = home_of((uint64_t)hash << 32); slots[i]; i = (i + 1) % SLOTS) {
        uint64_t row = row_of(slots[i]);
        if (slots[i] >> 32 == hash && map_key_words(map, row) == key.count &&
            space_equals(&map->heap, row, key.words, (size_t)key.count * 8))
            return (int)i;
    }
    return -1;
}

uint64_t map_find(struct map *map, struct map_key key)
{
    uint32_t hash = hash_of(key);
    const uint64_t *slots = space_read(&map->index, bucket_for(map, hash));
    int at = locate(map, slots, hash, key);
    return at < 0 ? 0 : row_of(slots[at]);
}

/* The likely row for a hash, from the slots near its home alone; or 0. */
static uint64_t guess_row(const uint64_t *home, uint32_t hash)
{
    size_t left = SLOTS - home_of((uint64_t)hash << 32);
    for (size_t i = 0; home && i < left && home[i]; i++)
        if (home[i] >> 32 == hash)
            return row_of(home[i]);
    return 0;
}

void map_warm(const struct map_lookup *lookups, size_t count, size_t value_words)
{
    uint32_t hashes[MAP_WARM_MAX];
    uint64_t at[MAP_WARM_MAX];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(lookups[i].key);
        __builtin_prefetch(space_peek(&lookups[i].map->heap, heap_root(ROOT_SPLITS)));
    }
    for (size_t i = 0; i < count; i++) {
        at[i] = bucket_for(lookups[i].map, hashes[i]) + home_of((uint64_t)hashes[i] << 32) * 8;
        __builtin_prefetch(space_peek(&lookups[i].map->index, at[i]));
    }
    for (size_t i = 0; i < count; i++) {
        const struct space *heap = &lookups[i].map->heap;
        at[i] = guess_row(space_peek(&lookups[i].map->index, at[i]), hashes[i]);
        if (at[i] / PAGE_BYTES < heap->page_count)
            __builtin_prefetch(&heap->pages[at[i] / PAGE_BYTES]);
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t end = at[i] + MIN(lookups[i].key.count + value_words, WARM_WORDS_MAX) * 8;
        for (uint64_t line = (at[i] - 8) / 64 * 64; at[i] && line < end; line += 64)
            __builtin_prefetch(space_peek(&lookups[i].map->heap, line));
    }
}

static uint32_t free_slot_from(const uint64_t *slots, uint32_t i)
{
    while (slots[i % SLOTS])
        i++;
    return i % SLOTS;
}

/* Refuses to take a bucket's last free slot, which is what ends every probe. */
static bool place(struct map *map, uint64_t slot)
{
    uint64_t *slots = space_write(&map->index, bucket_for(map, (uint32_t)(slot >> 32)));
    uint32_t at = free_slot_from(slots, home_of(slot));
    if (free_slot_from(slots, at + 1) == at)
        return false;
    slots[at] = slot;
    return true;
}

static void split(struct map *map)
{
    uint64_t buckets = bucket_count(map), moving[SLOTS];
    uint64_t *slots = space_write(&map->index, (buckets - round_of(buckets)) * PAGE_BYTES);
    memcpy(moving, slots, PAGE_BYTES);
    memset(slots, 0, PAGE_BYTES);
    space_set(&map->heap, heap_root(ROOT_SPLITS), buckets);
    for (int i = 0; i < SLOTS; i++)
        if (moving[i])
            place(map, moving[i]);
}

static void index_row(struct map *map, uint64_t row, uint32_t hash)
{
    uint64_t count = map_count(map) + 1;
    space_set(&map->heap, heap_root(ROOT_COUNT), count);
    if (count > bucket_count(map) * MEAN_LOAD)
        split(map);
    while (!place(map, (uint64_t)hash << 32 | row / 8)) {
        if (pager_check(map->heap.pager) < 0)
            return; /* the heap may have stopped counting splits */
        if (bucket_count(map) > count) {
            error_record(EFBIG, "more than %d keys have the same hash", SLOTS - 1);
            pager_fail(map->heap.pager);
            return;
        }
        split(map);
    }
}

uint64_t map_add(struct map *map, struct map_key key, size_t value_words)
{
    uint64_t row = heap_alloc(&map->heap, (key.count + value_words) * 8, key.count);
    for (size_t i = 0; i < key.count + value_words; i++)
        space_set(&map->heap, row + i * 8, i < key.count ? key.words[i] : 0);
    index_row(map, row, hash_of(key));
    return row;
}

/* Moves later slots of the same run back, so that no probe stops short at the gap. */
static void close_gap(uint64_t *slots, uint32_t gap)
{
    for (uint32_t i = (gap + 1) % SLOTS; slots[i]; i = (i + 1) % SLOTS) {
        if ((i - home_of(slots[i])) % SLOTS >= (i - gap) % SLOTS) {
            slots[gap] = slots[i];
            gap = i;
        }
    }
    slots[gap] = 0;
}

void map_remove(struct map *map, struct map_key key)
{
    uint32_t hash = hash_of(key);
    uint64_t *slots = space_write(&map->index, bucket_for(map, hash));
    int at = locate(map, slots, hash, key);
    if (at < 0)
        return;
    uint64_t row = row_of(slots[at]);
    close_gap(slots, (uint32_t)at);
    heap_free(&map->heap, row);
    space_set(&map->heap, heap_root(ROOT_COUNT), map_count(map) - 1);
}

uint64_t map_count(struct map *map)
{
    return space_get(&map->heap, heap_root(ROOT_COUNT));
}

void map_reindex(struct map *map)
{
    space_set(&map->heap, heap_root(ROOT_COUNT), 0);
    space_set(&map->heap, heap_root(ROOT_SPLITS), 0);
    for (uint64_t row = 0; (row = heap_next(&map->heap, row));) {
        uint32_t words = map_key_words(map, row);
        uint64_t hash = HASH_GOLDEN;
        for (uint64_t i = 0; i < words; i++)
            hash = hash_step(hash, space_get(&map->heap, row + i * 8));
        if (words)
            index_row(map, row, (uint32_t)hash_step(hash, 0));
    }
}
