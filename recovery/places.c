#include "recovery/places.h"

#include <string.h>

#include "base/error.h"

static uint64_t *word_of(const struct places *places, uint64_t place)
{
    return (uint64_t *)places->bits.data + place_rank(place) / 64;
}

static uint64_t bit_of(uint64_t place)
{
    return UINT64_C(1) << place_page(place) % 64;
}

int places_add_file(struct places *places)
{
    size_t bytes = pages_in_file(places->file_count) / 8;
    char *bits = buffer_room(&places->bits, bytes);
    if (!bits)
        return error_code();
    memset(bits, 0, bytes);
    places->bits.length += bytes;
    places->file_count++;
    return 0;
}

void places_close(struct places *places)
{
    buffer_free(&places->bits);
}

void places_free_all(struct places *places)
{
    if (places->bits.length)
        memset(places->bits.data, 0, places->bits.length);
    places->taken = places->search_from = 0;
}

bool places_is_taken(const struct places *places, uint64_t place)
{
    return *word_of(places, place) & bit_of(place);
}

void places_take(struct places *places, uint64_t place)
{
    *word_of(places, place) |= bit_of(place);
    places->taken++;
}

uint64_t places_first_free(struct places *places)
{
    for (;;) {
        uint64_t first = places->search_from + 1, file = place_file(first);
        if (file == places->file_count)
            return 0;
        uint64_t free_bits = ~*word_of(places, first);
        if (free_bits)
            return first + (uint64_t)__builtin_ctzll(free_bits);
        bool is_last = place_page(first) + 64 == pages_in_file(file);
        places->search_from = is_last ? place_at(file + 1, 0) - 1 : places->search_from + 64;
    }
}
