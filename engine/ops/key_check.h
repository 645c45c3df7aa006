/*
 * Checks the keys of partial results that come off an edge. Generated code reads a key without
 * bounds, and closing goes through every window that it names. The values are not judged.
 */
#pragma once

#include "engine/ops/key.h"
#include "engine/plan/plan.h"

struct key_shape {
    bool windowed;
    int64_t window_max;  /* no window's number is further from 0 */
    uint64_t spread_max; /* from the first window of a slice to its last */
    int strings;
    /* The words of fixed size before each string, and then those after the last. */
    uint8_t fixed[PLAN_KEYS_MAX + 1];
};

struct key_shape key_shape_of(const struct node *aggregation);

static inline bool key_has_shape(const struct key_shape *shape, const uint64_t *key, size_t words)
{
    size_t at = shape->fixed[0];
    for (int i = 0; i < shape->strings; i++) {
        if (at >= words)
            return false;
        uint64_t tag = key[at] & 0xff;
        if (tag >= 8 && tag != KEY_LONG_STRING)
            return false;
        at += 1 + (tag < 8 ? 0 : ((key[at] >> 8) + 7) / 8) + shape->fixed[i + 1];
    }
    return at == words;
}

/* Senders flush before a watermark, so nothing comes for a window before `first_open`. */
static inline bool key_is_sound(const struct key_shape *shape, const uint64_t *key, size_t words,
                                int64_t first_open)
{
    if (!key_has_shape(shape, key, words))
        return false;
    if (!shape->windowed)
        return true;
    int64_t first = (int64_t)key[0];
    return first >= MAX(first_open, -shape->window_max) && first <= shape->window_max &&
           key[1] - key[0] <= shape->spread_max;
}
