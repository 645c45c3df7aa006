/* The operators of one snapshot, as its manifest names them, summed over some nodes' parts. */
#pragma once

#include "engine/runtime/manifest.h"
#include "recovery/history.h"

struct operator_share {
    uint64_t bytes;
    bool names_files; /* a sink's, in its folder */
};

/* Zeroed, it is empty. It stays so for a snapshot of format 1. */
struct operators {
    struct manifest manifest;
    struct operator_share *shares; /* one for each entry */
    struct shards counted;         /* so that replicas are not */
};

int operators_add_part(struct operators *operators, const struct pagefile *file,
                       const struct snapshot *part);

static inline void operators_free(struct operators *operators)
{
    manifest_free(&operators->manifest);
}
