#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { FIRST_BLOCK = 16 << 10 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    _Alignas(16) char bytes[];
};

void *arena_grow(struct arena *arena, size_t size)
{
    /* Doubling the newest block soon leaves one that lasts a whole round between resets. */
    size_t room = (arena->blocks ? 2 * arena->blocks->size : FIRST_BLOCK) + size;
    struct arena_block *block = malloc(sizeof *block + room);
    if (!block) {
        error_no_memory();
        return NULL;
    }
    *block = (struct arena_block){ arena->blocks, room };
    *arena = (struct arena){ block, block->bytes + size, room - size, arena->held + room };
    return block->bytes;
}

void *arena_zeroed(struct arena *arena, size_t size)
{
    void *piece = arena_take(arena, size);
    return piece ? memset(piece, 0, size) : NULL;
}

char *arena_copy(struct arena *arena, const char *bytes, size_t length)
{
    char *copy = arena_zeroed(arena, length + 1);
    return copy && length ? memcpy(copy, bytes, length) : copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_take(arena, size);
    if (!text)
        return NULL;
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena)
{
    struct arena_block *kept = arena->blocks;
    if (!kept)
        return;
    free_blocks(kept->older);
    kept->older = NULL;
    *arena = (struct arena){ kept, kept->bytes, kept->size, kept->size };
}

void arena_free(struct arena *arena)
{
    free_blocks(arena->blocks);
    *arena = (struct arena){ 0 };
}
