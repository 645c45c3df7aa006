#include "engine/value/big.h"

#include "engine/value/decimal.h"

struct big big_from(int128 value)
{
    uint64_t sign = value < 0 ? UINT64_MAX : 0;
    return (struct big){ { (uint64_t)value, (uint64_t)(value >> 64), sign, sign, sign } };
}

static uint128 low_half(struct big a)
{
    return (uint128)a.words[1] << 64 | a.words[0];
}

/* Whether it lies between 0 and 2^128. */
static bool is_small(struct big a)
{
    return !(a.words[2] | a.words[3] | a.words[4]);
}

int big_sign(struct big a)
{
    if (a.words[BIG_WORDS - 1] >> 63)
        return -1;
    return !is_small(a) || low_half(a);
}

struct big big_add(struct big a, struct big b)
{
    uint128 carry = 0;
    for (int i = 0; i < BIG_WORDS; i++) {
        carry += (uint128)a.words[i] + b.words[i];
        a.words[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return a;
}

static struct big negate(struct big a)
{
    for (int i = 0; i < BIG_WORDS; i++)
        a.words[i] = ~a.words[i];
    return big_add(a, big_from(1));
}

struct big big_multiply(struct big a, int128 b)
{
    struct big product = { 0 };
    uint128 rest = decimal_magnitude(b);
    for (int j = 0; rest; j++, rest >>= 64) {
        uint128 carry = 0;
        for (int i = j; i < BIG_WORDS; i++) {
            carry += (uint128)a.words[i - j] * (uint64_t)rest + product.words[i];
            product.words[i] = (uint64_t)carry;
            carry >>= 64;
        }
    }
    return b < 0 ? negate(product) : product;
}

struct big big_scale_up(struct big a, int count)
{
    for (; count > 0; count -= DECIMAL_DIGITS_MAX)
        a = big_multiply(a, decimal_power(MIN(count, DECIMAL_DIGITS_MAX)));
    return a;
}

/* Divides `a`, which is not negative, in place, and returns the remainder. */
static uint128 divide_magnitude(struct big *a, uint128 divisor)
{
    if (is_small(*a)) {
        uint128 dividend = low_half(*a);
        uint128 quotient = dividend / divisor;
        *a = (struct big){ { (uint64_t)quotient, (uint64_t)(quotient >> 64) } };
        return dividend - quotient * divisor;
    }
    uint128 rest = 0;
    for (int i = BIG_WORDS - 1; i >= 0; i--) {
        /* The dividend's bits leave the word at the top as the quotient's enter at the bottom. */
        for (int bit = 0; bit < 64; bit++) {
            rest = rest << 1 | a->words[i] >> 63;
            a->words[i] = a->words[i] << 1 | (rest >= divisor);
            rest -= rest >= divisor ? divisor : 0;
        }
    }
    return rest;
}

struct big big_divide(struct big a, uint128 divisor, int128 *remainder)
{
    bool negative = big_sign(a) < 0;
    if (negative)
        a = negate(a);
    int128 rest = (int128)divide_magnitude(&a, divisor);
    *remainder = negative ? -rest : rest;
    return negative ? negate(a) : a;
}

/* Rounding goes by the first digit dropped, so all divisions before the last may truncate. */
bool big_to_decimal(struct big a, int shift, uint128 divisor, int precision, int128 *out)
{
    bool negative = big_sign(a) < 0;
    a = big_scale_up(negative ? negate(a) : a, shift);
    uint128 rest = divide_magnitude(&a, divisor);
    for (; shift < 0; shift += DECIMAL_DIGITS_MAX) {
        divisor = (uint128)decimal_power(MIN(-shift, DECIMAL_DIGITS_MAX));
        rest = divide_magnitude(&a, divisor);
    }
    a = big_add(a, big_from(rest >= divisor - rest));
    if (!is_small(a) || low_half(a) >= (uint128)decimal_power(precision))
        return false;
    *out = negative ? -(int128)low_half(a) : (int128)low_half(a);
    return true;
}
