/* Zeroed memory for rings. It is aligned to a page, and costs nothing until it is touched. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Private to this process if `fd` is -1, else shared through that file. */
void *memory_map(size_t bytes, int fd);

/* Asks for untouched memory to come from a NUMA node, as in struct channel_spec, if it can. */
void memory_prefer(void *memory, size_t bytes, uint64_t numa_bit);

/* Takes NULL. */
void memory_unmap(void *memory, size_t bytes);
