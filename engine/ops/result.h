/* What an aggregation hands to the pipeline after it: a batch is an array of these. */
#pragma once

#include "engine/runtime/pipeline.h"

struct result {
    enum change_kind change;
    int64_t window;      /* its number, if there are windows */
    const uint64_t *key; /* without window words */
    const void *accumulator;
};
