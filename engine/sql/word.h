/* Keywords and function names: ASCII in either case, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline int word_upper(char byte)
{
    return byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte;
}

/* Whether `word` is the first `length` bytes of `text`. */
static inline bool word_starts(const char *word, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (word_upper(word[i]) != word_upper(text[i]))
            return false;
    return !word[length];
}

static inline bool word_equal(const char *a, const char *b)
{
    return word_starts(a, b, strlen(b));
}

/* `list` has a space between each two words. */
static inline bool word_among(const char *word, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, " ");
        if (word_starts(word, list, length))
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}
