/*
 * Bytes that grow. A zeroed buffer is empty. Running out of memory is sticky: appends do nothing
 * from then on, so a writer checks once, at the end, with buffer_check().
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/export.h"
#include "base/macros.h"

struct buffer {
    char *data; /* aligned as malloc aligns */
    size_t length, capacity;
    bool failed;
};

EXPORTED char *buffer_grow(struct buffer *buffer, size_t room);

/* The end of the buffer, with at least `room` bytes after it; or NULL. Add what was used. */
ROW_INLINE char *buffer_room(struct buffer *buffer, size_t room)
{
    if (likely(buffer->capacity - buffer->length > room))
        return buffer->data + buffer->length;
    return buffer_grow(buffer, room);
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* The contents as a C string, valid until the next append. Never NULL. */
const char *buffer_text(struct buffer *buffer);

int buffer_check(const struct buffer *buffer);
void buffer_free(struct buffer *buffer);
