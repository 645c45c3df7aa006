#pragma once

#include <stddef.h>

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

/* For the per-row path, where a call would cost more than the body. Long jobs do with less. */
#ifndef ROW_INLINE
#define ROW_INLINE static inline __attribute__((always_inline))
#endif
#define PRINTF_LIKE(format_at, rest_at) __attribute__((format(printf, format_at, rest_at)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* These evaluate an argument twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline size_t round_up(size_t n, size_t unit)
{
    return (n + unit - 1) / unit * unit;
}
