/*
 * Exact decimals, each held as its value times 10^scale. Digits that do not fit the scale are
 * rounded, with halves away from zero. False means that the result does not fit the precision.
 */
#pragma once

#include "engine/value/number.h"

enum { DECIMAL_DIGITS_MAX = 38 };

/* 10^n, for n from 0 to 38. */
ROW_INLINE int128 decimal_power(int n)
{
    static const uint64_t powers[20] = {
        1U,
        10U,
        100U,
        1000U,
        10000U,
        100000U,
        1000000U,
        10000000U,
        100000000U,
        1000000000U,
        10000000000U,
        100000000000U,
        1000000000000U,
        10000000000000U,
        100000000000000U,
        1000000000000000U,
        10000000000000000U,
        100000000000000000U,
        1000000000000000000U,
        10000000000000000000U,
    };
    return n < 20 ? powers[n] : (int128)powers[19] * powers[n - 19];
}

ROW_INLINE bool decimal_fits(int128 value, int precision)
{
    return value < decimal_power(precision) && value > -decimal_power(precision);
}

ROW_INLINE uint128 decimal_magnitude(int128 value)
{
    return value < 0 ? -(uint128)value : (uint128)value;
}

ROW_INLINE int128 decimal_abs(int128 value)
{
    return value < 0 ? -value : value;
}

/* Without its last `count` digits. */
ROW_INLINE int128 decimal_drop(int128 value, int count)
{
    if (count > DECIMAL_DIGITS_MAX)
        return 0;
    uint128 unit = (uint128)decimal_power(count);
    uint128 raised = decimal_magnitude(value) + unit / 2;
    /* One word divides by a constant without a call. */
    uint128 kept = (raised | unit) >> 64 ? raised / unit : (uint64_t)raised / (uint64_t)unit;
    return value < 0 ? -(int128)kept : (int128)kept;
}

/* Times 10^shift. */
ROW_INLINE bool decimal_shift(int128 value, int shift, int precision, int128 *out)
{
    if (shift < 0) {
        *out = decimal_drop(value, -shift);
        return decimal_fits(*out, precision);
    }
    if (!decimal_fits(value, MAX(precision - shift, 0)))
        return false;
    *out = value * decimal_power(MIN(shift, DECIMAL_DIGITS_MAX));
    return true;
}

/* Cuts the fraction off. */
ROW_INLINE bool decimal_to_int(int128 value, int scale, int bits, int64_t *out)
{
    int128 whole = value / decimal_power(scale);
    return int_narrow((int64_t)whole, bits, out) && *out == whole;
}

/* A value with its scale. */
struct decimal {
    int128 value;
    int scale;
};

#define DECIMAL(value, scale) ((struct decimal){ value, scale })

/* Arithmetic whose intermediate results may need more than 128 bits. A divisor is not 0. */
EXPORTED bool decimal_add(struct decimal a, struct decimal b, int precision, int scale,
                          int128 *out);
EXPORTED bool decimal_subtract(struct decimal a, struct decimal b, int precision, int scale,
                               int128 *out);
EXPORTED bool decimal_multiply(struct decimal a, struct decimal b, int precision, int scale,
                               int128 *out);
EXPORTED bool decimal_divide(struct decimal a, struct decimal b, int precision, int scale,
                             int128 *out);
EXPORTED bool decimal_remainder(struct decimal a, struct decimal b, int precision, int scale,
                                int128 *out);
EXPORTED int decimal_compare(struct decimal a, struct decimal b);

/* The result's scale is `places`, or 0 if that is negative. `places` is at most `scale`. */
EXPORTED bool decimal_round(int128 value, int64_t places, int scale, int precision, int128 *out);

/* The result's scale is 0. */
EXPORTED int128 decimal_floor(int128 value, int scale);
EXPORTED int128 decimal_ceil(int128 value, int scale);
