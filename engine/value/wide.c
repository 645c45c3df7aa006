#include "engine/value/wide.h"

#include "engine/value/big.h"

bool wide_divide(const struct wide *sum, int64_t count, int extra_scale, int precision, int128 *out)
{
    uint64_t sign = sum->words[2] >> 63 ? UINT64_MAX : 0;
    struct big big = { { sum->words[0], sum->words[1], sum->words[2], sign, sign } };
    return big_to_decimal(big, extra_scale, (uint128)count, precision, out);
}
