#include "tools/doctor/listing.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

glob_t list_paths(const char *pattern_format, ...)
{
    char pattern[PATH_MAX];
    glob_t paths = { 0 };
    va_list args;
    va_start(args, pattern_format);
    if (vsnprintf(pattern, sizeof pattern, pattern_format, args) < (int)sizeof pattern)
        glob(pattern, 0, NULL, &paths);
    va_end(args);
    return paths;
}
