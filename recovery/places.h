/*
 * Where pages are in the page files, and which places are taken.
 *
 * Stored format: a place is 1 + (file << 16 | page in the file). Files double from 1 MiB to 256
 * MiB, so that small state stays small. A place's *rank* counts the places before it, with no gaps.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

enum { FILE_BITS = 16, FIRST_FILE_BITS = 8, FILES_MAX = 1 << 16 };

static inline uint64_t place_at(uint64_t file, size_t page)
{
    return 1 + (file << FILE_BITS | page);
}

static inline uint64_t place_file(uint64_t place)
{
    return (place - 1) >> FILE_BITS;
}

static inline size_t place_page(uint64_t place)
{
    return (place - 1) % (1 << FILE_BITS);
}

static inline size_t pages_in_file(uint64_t file)
{
    return (size_t)1 << MIN(FIRST_FILE_BITS + file, FILE_BITS);
}

static inline uint64_t place_rank(uint64_t place)
{
    uint64_t file = place_file(place), doubled = MIN(file, FILE_BITS - FIRST_FILE_BITS);
    return pages_in_file(doubled) - pages_in_file(0) + ((file - doubled) << FILE_BITS) +
           place_page(place);
}

/* Zeroed, it has no files. */
struct places {
    struct buffer bits; /* by rank */
    uint64_t file_count;
    uint64_t taken;
    uint64_t search_from; /* a place, less 1; none before it is free */
};

int places_add_file(struct places *places);
void places_close(struct places *places);

void places_free_all(struct places *places);
bool places_is_taken(const struct places *places, uint64_t place);
void places_take(struct places *places, uint64_t place);

/* The lowest free place, which keeps the files compact; or 0 if they are full. */
uint64_t places_first_free(struct places *places);
