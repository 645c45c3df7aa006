#include "engine/value/decimal.h"

#include "engine/value/big.h"

/* At the larger of the two scales. */
static struct big sum(struct decimal a, struct decimal b)
{
    return big_add(big_scale_up(big_from(a.value), b.scale - a.scale),
                   big_scale_up(big_from(b.value), a.scale - b.scale));
}

bool decimal_add(struct decimal a, struct decimal b, int precision, int scale, int128 *out)
{
    return big_to_decimal(sum(a, b), scale - MAX(a.scale, b.scale), 1, precision, out);
}

bool decimal_subtract(struct decimal a, struct decimal b, int precision, int scale, int128 *out)
{
    return decimal_add(a, DECIMAL(-b.value, b.scale), precision, scale, out);
}

bool decimal_multiply(struct decimal a, struct decimal b, int precision, int scale, int128 *out)
{
    int shift = scale - a.scale - b.scale;
    if (a.value == (int64_t)a.value && b.value == (int64_t)b.value)
        return decimal_shift(a.value * b.value, shift, precision, out);
    return big_to_decimal(big_multiply(big_from(a.value), b.value), shift, 1, precision, out);
}

bool decimal_divide(struct decimal a, struct decimal b, int precision, int scale, int128 *out)
{
    return big_to_decimal(big_from(b.value < 0 ? -a.value : a.value), scale + b.scale - a.scale,
                          decimal_magnitude(b.value), precision, out);
}

bool decimal_remainder(struct decimal a, struct decimal b, int precision, int scale, int128 *out)
{
    int common = MAX(a.scale, b.scale);
    int128 divisor = 0;
    int128 rest = a.value; /* stands if the divisor is too large to be brought to a's scale */
    if (decimal_shift(b.value, common - b.scale, DECIMAL_DIGITS_MAX, &divisor))
        big_divide(big_scale_up(big_from(a.value), common - a.scale), decimal_magnitude(divisor),
                   &rest);
    return decimal_shift(rest, scale - common, precision, out);
}

int decimal_compare(struct decimal a, struct decimal b)
{
    return big_sign(sum(a, DECIMAL(-b.value, b.scale)));
}

bool decimal_round(int128 value, int64_t places, int scale, int precision, int128 *out)
{
    int kept = (int)MAX(places, -DECIMAL_DIGITS_MAX - 1);
    return decimal_shift(decimal_drop(value, scale - kept), MAX(-kept, 0), precision, out);
}

int128 decimal_floor(int128 value, int scale)
{
    int128 unit = decimal_power(scale);
    return value / unit - (value % unit < 0);
}

int128 decimal_ceil(int128 value, int scale)
{
    return -decimal_floor(-value, scale);
}
