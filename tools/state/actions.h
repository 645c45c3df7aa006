/* The four things that `weir state` does. Each has a file of its name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/notice.h"

struct request {
    const char *folder;
    const char *archive; /* NULL for standard input or output */
    uint64_t snapshot;   /* or 0 */
    bool json;
    struct notices notices;
};

int state_list(const struct request *request);
int state_verify(const struct request *request);
int state_export(const struct request *request);
int state_import(const struct request *request);
