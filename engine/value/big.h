/* Integers with room for any intermediate result of decimal arithmetic: 96 digits. */
#pragma once

#include "engine/value/number.h"

enum { BIG_WORDS = 5 };

struct big {
    uint64_t words[BIG_WORDS]; /* two's complement, least significant first */
};

struct big big_from(int128 value);
int big_sign(struct big a);
struct big big_add(struct big a, struct big b);
struct big big_multiply(struct big a, int128 b);

/* Times 10^count. */
struct big big_scale_up(struct big a, int count);

/* Rounds towards zero; the remainder has the sign of `a`. `divisor` is from 1 to 2^127. */
struct big big_divide(struct big a, uint128 divisor, int128 *remainder);

/* a * 10^shift / divisor, with halves away from zero; false if it does not fit `precision`. */
bool big_to_decimal(struct big a, int shift, uint128 divisor, int precision, int128 *out);
