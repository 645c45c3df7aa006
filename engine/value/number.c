#include "engine/value/number.h"

#include <math.h>

#include "engine/value/decimal.h"
#include "engine/value/digits.h"

enum { PLACES_MAX = 400 }; /* beyond any digit of a double, on either side of the point */

double double_floor(double value)
{
    return floor(value);
}

double double_ceil(double value)
{
    return ceil(value);
}

double double_remainder(double a, double b)
{
    return fmod(a, b);
}

bool int_round(int64_t value, int64_t places, int bits, int64_t *out)
{
    int128 rounded = 0;
    return decimal_round(value, MIN(places, 0), 0, DECIMAL_DIGITS_MAX, &rounded) &&
           decimal_to_int(rounded, 0, bits, out);
}

static struct digits round_digits(struct digits digits, int64_t places)
{
    int exponent = (int)-MAX(MIN(places, PLACES_MAX), -PLACES_MAX);
    if (exponent <= digits.exponent)
        return digits;
    return (struct digits){ (uint64_t)decimal_drop(digits.value, exponent - digits.exponent),
                            exponent };
}

/* Adding zero turns -0 into 0, as Flink's way through a decimal does. */
double double_round(double value, int64_t places)
{
    if (!isfinite(value))
        return value;
    return copysign(digits_to_double(round_digits(digits_of_double(value), places)), value) + 0.0;
}

float float_round(float value, int64_t places)
{
    if (!isfinite(value))
        return value;
    return copysignf(digits_to_float(round_digits(digits_of_float(value), places)), value) + 0.0F;
}
