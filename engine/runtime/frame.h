/*
 * What travels on an edge of the plan. Each sender has a channel of its own to each receiver, and
 * watermarks and barriers go in order with the data. A frame may be larger than the channel.
 */
#pragma once

#include <stdint.h>

enum frame_kind { FRAME_DATA = 1, FRAME_WATERMARK, FRAME_BARRIER };

enum { FRAME_BYTES_MAX = 1 << 30 };

/* The payload follows, padded to a multiple of 8. A watermark's is one int64_t. */
struct frame {
    uint32_t kind;
    uint32_t length;
};
