/* Changes a few bytes that are in use in a node's state folder, and puts them back. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/files.h"

enum damage_target { DAMAGE_PAGE, DAMAGE_CATALOG };

struct damage_order {
    uint64_t target, random;
};

/* All of them are remembered even if one bit changes, to tell them from whatever replaces them. */
enum { DAMAGE_BYTES = 64 };

struct damage {
    struct path file;
    off_t offset;
    char good[DAMAGE_BYTES], bad[DAMAGE_BYTES];
    char story[128]; /* for the timeline */
};

/* For both, the node must be down. */
int damage_do(struct damage *damage, const char *folder, const struct damage_order *order);
int damage_mend(struct damage *damage);
