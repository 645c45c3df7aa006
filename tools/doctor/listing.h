/* The paths that match a pattern, in order. */
#pragma once

#include <glob.h>

#include "base/macros.h"

/* None if there is any trouble. Free them with globfree(). */
glob_t list_paths(const char *pattern_format, ...) PRINTF_LIKE(1, 2);
