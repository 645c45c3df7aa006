#include "engine/value/utf8.h"

#include <stdint.h>

/* The length of the character that starts with a byte outside ASCII; 0 if it is malformed. */
static size_t wide_character(const unsigned char *at, size_t left)
{
    static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc0 || at[0] > 0xf7 || length > left)
        return 0;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static bool is_ascii_word(const unsigned char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return !(word & UINT64_C(0x8080808080808080));
}

size_t utf8_valid_length(struct str text)
{
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    size_t at = 0;
    for (size_t step = 1; step && at < text.length; at += step) {
        size_t left = text.length - at;
        if (left >= 8 && is_ascii_word(bytes + at))
            step = 8;
        else
            step = bytes[at] < 0x80 ? 1 : wide_character(bytes + at, left);
    }
    return at;
}
