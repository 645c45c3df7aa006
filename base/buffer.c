#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

char *buffer_grow(struct buffer *buffer, size_t room)
{
    size_t capacity = MAX(buffer->capacity * 2, buffer->length + room + 64);
    char *data = buffer->failed ? NULL : realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        buffer->capacity = buffer->length; /* so that no later append fits */
        error_no_memory();
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->length;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    char *end = length ? buffer_room(buffer, length) : NULL;
    if (!end)
        return;
    memcpy(end, bytes, length);
    buffer->length += length;
}

void buffer_puts(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *end = buffer_room(buffer, length + 1);
    if (!end)
        return;
    vsnprintf(end, length + 1, format, args);
    buffer->length += length;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

const char *buffer_text(struct buffer *buffer)
{
    char *end = buffer_room(buffer, 1);
    if (!end)
        return "";
    *end = '\0';
    return buffer->data;
}

int buffer_check(const struct buffer *buffer)
{
    return buffer->failed ? error_no_memory() : 0;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}
