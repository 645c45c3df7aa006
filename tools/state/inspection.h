/* Checks the pages of one node's snapshots, each page once, and prints the damage that it finds. */
#pragma once

#include "base/error.h"
#include "recovery/history.h"

struct inspection {
    const struct pagefile *file;
    struct finding *findings; /* by the rank of a place */
    uint64_t pages, damaged;
    uint64_t lines;    /* printed */
    struct error told; /* the last that was */
};

int inspection_open(struct inspection *inspection, const struct pagefile *file);
void inspection_close(struct inspection *inspection);

/* Whether the part is whole: 1, 0 or an error. Adds its shards that are to `sound`. */
int inspect_part(struct inspection *inspection, const struct snapshot *part, struct shards *sound);
