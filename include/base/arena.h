/* Memory that is handed out in pieces and given back all at once. A zeroed arena is empty. */
#pragma once

#include <stddef.h>

#include "base/export.h"
#include "base/macros.h"

struct arena {
    struct arena_block *blocks; /* newest and largest first */
    char *next;
    size_t left;
    size_t held; /* bytes in all blocks */
};

EXPORTED void *arena_grow(struct arena *arena, size_t size);

/* `size` bytes, aligned to 16 and not cleared; or NULL. */
ROW_INLINE void *arena_take(struct arena *arena, size_t size)
{
    size = (size + 15) & ~(size_t)15;
    if (unlikely(size >= arena->left))
        return arena_grow(arena, size);
    char *piece = arena->next;
    arena->next += size;
    arena->left -= size;
    return piece;
}

void *arena_zeroed(struct arena *arena, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, sizeof(type) * (count)))

/* These return C strings, or NULL. */
char *arena_copy(struct arena *arena, const char *bytes, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes back every piece, and keeps the largest block for the next round. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);
