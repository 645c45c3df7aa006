#pragma once

#include <stdint.h>

/* Reads a time such as 200ms, 1.5s, 5min or 1h as nanoseconds. A mistake is EINVAL. */
int duration_parse(const char *text, int64_t *length);
