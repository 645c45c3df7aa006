/* Which shards of a folder cannot be read, so that they can be fetched from other nodes. */
#pragma once

#include "recovery/directory.h"

/* Zeroed, there is none. */
struct damage {
    struct shards shards;
    struct error first; /* what is wrong with one of them */
};

/* Reads the whole part, and adds what it finds. */
void damage_find(struct damage *damage, const struct pagefile *file, const struct snapshot *part);
