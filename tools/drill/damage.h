/* Changes a few bytes that are in use in a node's state folder, and puts them back. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/files.h"

enum damage_target { DAMAGE_PAGE, DAMAGE_CATALOG };

struct damage_order {
    uint64_t target, random;
};

enum { DAMAGE_BYTES_MAX = 64 };

struct damage {
    struct path file;
    off_t offset;
    size_t length; /* 0 if nothing is damaged */
    char good[DAMAGE_BYTES_MAX], bad[DAMAGE_BYTES_MAX];
    char story[128]; /* for the timeline */
};

/* For both, the node must be down. */
int damage_do(struct damage *damage, const char *folder, const struct damage_order *order);
int damage_mend(struct damage *damage);
