/* The conversions that neither C nor the parsers make. False means that there is no such value. */
#pragma once

#include "engine/value/number.h"
#include "engine/value/str.h"

/* These two cut the fraction off. */
ROW_INLINE bool double_to_int(double value, int bits, int64_t *out)
{
    return value >= -0x1p63 && value < 0x1p63 && int_narrow((int64_t)value, bits, out);
}

EXPORTED bool text_to_int(struct str text, int bits, int64_t *out);

ROW_INLINE bool double_to_float(double value, float *out)
{
    *out = (float)value;
    return __builtin_isfinite(*out) || !__builtin_isfinite(value);
}

/* Floating point is rounded as it prints, with halves away from zero. */
EXPORTED bool double_to_decimal(double value, int precision, int scale, int128 *out);

EXPORTED double decimal_to_double(int128 value, int scale);
EXPORTED float decimal_to_float(int128 value, int scale);

EXPORTED bool text_to_timestamp(struct str text, int64_t *out);
/* Also takes a timestamp, and gives its day. */
EXPORTED bool text_to_date(struct str text, int64_t *out);
