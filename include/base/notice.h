/* Tells the user of something that is no error: a slower transport, a lost node, late rows. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "base/macros.h"

struct notices {
    void (*take)(void *context, const char *line); /* may be NULL; called from any thread */
    void *context;
};

PRINTF_LIKE(2, 3) static inline void notice(const struct notices *to, const char *format, ...)
{
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (to->take)
        to->take(to->context, line);
}
