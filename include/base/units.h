/* Lengths of time and sizes, as people write them. */
#pragma once

#include <stdint.h>

/* Reads "200ms", "1.5s", "5min" or "1h" as nanoseconds, above zero. */
int duration_parse(const char *text, int64_t *length);

/* Reads "512M", "512 MiB", "1.5GB" or plain bytes, above zero. Every unit is a power of 1,024. */
int size_parse(const char *text, uint64_t *bytes);

struct size_text {
    char text[24];
};

/* Such as "1.5 GiB". */
struct size_text size_text(uint64_t bytes);
