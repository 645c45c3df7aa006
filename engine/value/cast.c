#include "engine/value/cast.h"

#include <math.h>

#include "engine/value/digits.h"
#include "engine/value/parse.h"
#include "engine/value/print.h"
#include "engine/value/scan.h"

bool text_to_int(struct str text, int bits, int64_t *out)
{
    struct str rest = scan_trim(text);
    scan_minus(&rest);
    scan_digits(&rest);
    struct str whole = { text.bytes, (size_t)(rest.bytes - text.bytes) };
    if (scan_byte(&rest, '.'))
        scan_digits(&rest);
    return !rest.length && parse_int(whole, bits, out);
}

bool double_to_decimal(double value, int precision, int scale, int128 *out)
{
    if (!isfinite(value))
        return false;
    struct digits digits = digits_of_double(value);
    int128 exact = digits.value;
    return decimal_shift(value < 0 ? -exact : exact, digits.exponent + scale, precision, out);
}

static struct str spell(char *room, int128 value, int scale)
{
    return (struct str){ room, (size_t)(print_decimal(room, value, scale) - room) };
}

double decimal_to_double(int128 value, int scale)
{
    uint128 magnitude = decimal_magnitude(value);
    double result = 0;
    char room[VALUE_TEXT_MAX];
    if (magnitude >> 64)
        parse_any_double(spell(room, (int128)magnitude, scale), &result);
    else
        result = digits_to_double((struct digits){ (uint64_t)magnitude, -scale });
    return value < 0 ? -result : result;
}

float decimal_to_float(int128 value, int scale)
{
    float result = 0;
    char room[VALUE_TEXT_MAX];
    parse_float(spell(room, value, scale), &result);
    return result;
}

bool text_to_timestamp(struct str text, int64_t *out)
{
    return parse_timestamp(text, TIME_DIGITS, false, out);
}

bool text_to_date(struct str text, int64_t *out)
{
    int64_t time = 0;
    bool good = text_to_timestamp(text, &time);
    *out = time_to_days(time);
    return good;
}
