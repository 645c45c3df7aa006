/* A sum of decimals that cannot overflow on the way, and so does not depend on their order. */
#pragma once

#include "engine/value/number.h"

/* 192 bits of two's complement, least significant word first. This is stored format. */
struct wide {
    uint64_t words[3];
};

ROW_INLINE void wide_merge(struct wide *sum, const struct wide *other)
{
    uint128 addend = (uint128)other->words[1] << 64 | other->words[0];
    uint128 low = ((uint128)sum->words[1] << 64 | sum->words[0]) + addend;
    sum->words[2] += other->words[2] + (low < addend);
    sum->words[1] = (uint64_t)(low >> 64);
    sum->words[0] = (uint64_t)low;
}

ROW_INLINE void wide_add(struct wide *sum, int128 value)
{
    struct wide other = { { (uint64_t)value, (uint64_t)(value >> 64), (uint64_t)(value >> 127) } };
    wide_merge(sum, &other);
}

/*
 * sum * 10^extra_scale / count, with halves away from zero; false if it does not fit `precision`.
 * `count` is positive.
 */
EXPORTED bool wide_divide(const struct wide *sum, int64_t count, int extra_scale, int precision,
                          int128 *out);
