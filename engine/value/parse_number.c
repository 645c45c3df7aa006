/* Numbers and booleans in all of their spellings. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/value/digits.h"
#include "engine/value/parse.h"
#include "engine/value/scan.h"

enum {
    WORD_DIGITS = 19,      /* that always fit a uint64_t */
    DECIDING_DIGITS = 800, /* later ones affect a double only by being zero or not */
    EXPONENT_MAX = 1 << 30,
};

/* The digits of `whole` and `fraction` in a row, with no leading zero, times 10^exponent. */
struct numeral {
    struct str whole, fraction;
    long count, exponent;
    bool minus;
};

static bool is_word(struct str text, const char *lower)
{
    if (text.length != strlen(lower))
        return false;
    for (size_t i = 0; i < text.length; i++)
        if ((text.bytes[i] | 0x20) != lower[i])
            return false;
    return true;
}

bool parse_any_boolean(struct str text, bool *out)
{
    text = scan_trim(text);
    *out = is_word(text, "true") || is_word(text, "t") || is_word(text, "yes") ||
           is_word(text, "y") || str_equal(text, STR("1"));
    return *out || is_word(text, "false") || is_word(text, "f") || is_word(text, "no") ||
           is_word(text, "n") || str_equal(text, STR("0"));
}

bool parse_any_int(struct str text, int bits, int64_t *out)
{
    text = scan_trim(text);
    bool minus = scan_minus(&text);
    struct str digits = scan_digits(&text);
    if (!digits.length || text.length)
        return false;
    /* Counts downwards, where the range reaches one further. */
    int64_t value = 0;
    for (size_t i = 0; i < digits.length; i++)
        if (!int_multiply(value, 10, 64, &value) ||
            !int_subtract(value, digits.bytes[i] - '0', 64, &value))
            return false;
    return int_multiply(value, minus ? 1 : -1, bits, out);
}

static bool read_numeral(struct str text, struct numeral *n)
{
    text = scan_trim(text);
    *n = (struct numeral){ .minus = scan_minus(&text), .fraction = STR("") };
    n->whole = scan_digits(&text);
    if (scan_byte(&text, '.'))
        n->fraction = scan_digits(&text);
    if (!n->whole.length && !n->fraction.length)
        return false;
    if (scan_byte(&text, 'e') || scan_byte(&text, 'E')) {
        bool minus = scan_minus(&text);
        struct str digits = scan_digits(&text);
        if (!digits.length)
            return false;
        n->exponent = scan_value(digits, EXPONENT_MAX) * (minus ? -1 : 1);
    }
    n->exponent = MAX(n->exponent - (long)n->fraction.length, -EXPONENT_MAX);
    while (scan_byte(&n->whole, '0') || (!n->whole.length && scan_byte(&n->fraction, '0')))
        continue;
    n->count = (long)(n->whole.length + n->fraction.length);
    return !text.length;
}

static int digit_at(const struct numeral *n, long index)
{
    size_t i = (size_t)index;
    if (index < 0 || index >= n->count)
        return 0;
    return (i < n->whole.length ? n->whole.bytes[i] : n->fraction.bytes[i - n->whole.length]) - '0';
}

bool parse_any_decimal(struct str text, int precision, int scale, int128 *out)
{
    struct numeral n;
    if (!read_numeral(text, &n))
        return false;
    long kept = n.count ? n.count + n.exponent + scale : 0;
    if (kept > precision)
        return false;
    int128 value = 0;
    for (long i = 0; i < kept; i++)
        value = value * 10 + digit_at(&n, i);
    value += digit_at(&n, kept) >= 5;
    *out = n.minus ? -value : value;
    return decimal_fits(value, precision);
}

/* The text has no decimal point, so the C library reads it the same in every locale. */
static double long_magnitude(const struct numeral *n, bool single)
{
    char text[DECIDING_DIGITS + 32];
    long kept = MIN(n->count, DECIDING_DIGITS);
    bool more = false;
    for (long i = 0; i < kept; i++)
        text[i] = (char)('0' + digit_at(n, i));
    for (long i = kept; i < n->count; i++)
        more |= digit_at(n, i) != 0;
    snprintf(text + kept, sizeof text - (size_t)kept, "%de%ld", more,
             n->exponent + n->count - kept - 1);
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

static double magnitude(const struct numeral *n, bool single)
{
    if (n->count > WORD_DIGITS)
        return long_magnitude(n, single);
    struct digits digits = { 0, (int)n->exponent };
    for (size_t i = 0; i < n->whole.length; i++)
        digits.value = digits.value * 10 + (uint64_t)(n->whole.bytes[i] - '0');
    for (size_t i = 0; i < n->fraction.length; i++)
        digits.value = digits.value * 10 + (uint64_t)(n->fraction.bytes[i] - '0');
    return single ? digits_to_float(digits) : digits_to_double(digits);
}

static bool parse_real(struct str text, bool single, double *out)
{
    struct numeral n;
    if (read_numeral(text, &n)) {
        *out = n.minus ? -magnitude(&n, single) : magnitude(&n, single);
        return isfinite(*out);
    }
    text = scan_trim(text);
    *out = scan_minus(&text) ? -INFINITY : INFINITY;
    if (is_word(text, "infinity") || is_word(text, "inf"))
        return true;
    *out = NAN;
    return is_word(text, "nan");
}

bool parse_any_float(struct str text, float *out)
{
    double value;
    bool good = parse_real(text, true, &value);
    *out = (float)value;
    return good;
}

bool parse_any_double(struct str text, double *out)
{
    return parse_real(text, false, out);
}
