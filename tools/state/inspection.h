/* Checks the pages of one node's snapshots, each page once, and prints the damage that it finds. */
#pragma once

#include "base/error.h"
#include "recovery/tree.h"

struct inspection {
    const struct pagefile *file;
    struct finding *findings; /* by the rank of a place */
    uint64_t pages, damaged;
    uint64_t lines;    /* printed */
    struct error told; /* the last that was */
};

int inspection_open(struct inspection *inspection, const struct pagefile *file);
void inspection_close(struct inspection *inspection);

/* Whether the node's part of snapshot `number` is whole: 1, 0 or an error. */
int inspect_part(struct inspection *inspection, uint64_t number, struct tree part);
