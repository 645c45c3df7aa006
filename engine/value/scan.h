/* Takes bytes from the front of a string, for the general parsers. */
#pragma once

#include "engine/value/str.h"

static inline bool scan_is_space(char byte)
{
    return (unsigned char)byte <= ' ' && byte != '\0';
}

static inline void scan_skip(struct str *text, size_t count)
{
    text->bytes += count;
    text->length -= count;
}

static inline struct str scan_trim(struct str text)
{
    while (text.length && scan_is_space(text.bytes[0]))
        scan_skip(&text, 1);
    while (text.length && scan_is_space(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static inline bool scan_byte(struct str *text, char byte)
{
    if (!text->length || text->bytes[0] != byte)
        return false;
    scan_skip(text, 1);
    return true;
}

/* Takes any sign, and says whether it was a minus. */
static inline bool scan_minus(struct str *text)
{
    return !scan_byte(text, '+') && scan_byte(text, '-');
}

/* The run of digits at the front, which may be empty. */
static inline struct str scan_digits(struct str *text)
{
    struct str digits = { text->bytes, 0 };
    while (digits.length < text->length && (unsigned)(digits.bytes[digits.length] - '0') <= 9)
        digits.length++;
    scan_skip(text, digits.length);
    return digits;
}

/* The value of a run of digits, or `limit` if that is less. */
static inline long scan_value(struct str digits, long limit)
{
    long value = 0;
    for (size_t i = 0; i < digits.length && value < limit; i++)
        value = value * 10 + (digits.bytes[i] - '0');
    return MIN(value, limit);
}
