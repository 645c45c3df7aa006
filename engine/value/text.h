/*
 * String functions. A character is a UTF-8 sequence, and positions count from 1. A result may
 * borrow from an argument. Those that take an arena return false when memory runs out.
 */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "engine/value/str.h"

EXPORTED int64_t text_length(struct str text);

/* A negative `start` counts from the end. False, for NULL, if `count` is negative. */
EXPORTED bool text_substring(struct str text, int64_t start, int64_t count, struct str *out);
EXPORTED struct str text_suffix(struct str text, int64_t start);
EXPORTED struct str text_prefix(struct str text, int64_t count);

/* These remove any of the characters of `set`. */
EXPORTED struct str text_trim(struct str text, struct str set);
EXPORTED struct str text_trim_start(struct str text, struct str set);
EXPORTED struct str text_trim_end(struct str text, struct str set);

/* `escape` is one character, and stands for itself unless %, _ or another `escape` follows. */
EXPORTED bool text_like(struct str text, struct str pattern, struct str escape);

EXPORTED bool text_concat(struct arena *arena, struct str a, struct str b, struct str *out);
/* Cut, or padded with spaces, to `count` characters. */
EXPORTED bool text_pad(struct arena *arena, struct str text, int64_t count, struct str *out);
EXPORTED bool text_upper(struct arena *arena, struct str text, struct str *out);
EXPORTED bool text_lower(struct arena *arena, struct str text, struct str *out);

/* A C string for a message: control characters become spaces, and "..." ends what is cut short. */
void text_excerpt(struct str text, char *out, size_t size);

static inline bool text_is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}
