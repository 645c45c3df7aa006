/* Zeroed memory for rings. It is aligned to a page, and costs nothing until it is touched. */
#pragma once

#include <stddef.h>

/* Private to this process if `fd` is -1, else shared through that file. */
void *memory_map(size_t bytes, int fd);

/* Takes NULL. */
void memory_unmap(void *memory, size_t bytes);
