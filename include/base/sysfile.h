/* The one-line files of /sys and /proc. One that is missing or unreadable is no error. */
#pragma once

#include "base/macros.h"

struct sysfile {
    char text[128];
};

/* The start of the file's first line, or "". */
struct sysfile sysfile_read(const char *path_format, ...) PRINTF_LIKE(1, 2);

/* The number that the line starts with, in decimal or after "0x"; or -1. */
long sysfile_number(const char *path_format, ...) PRINTF_LIKE(1, 2);
