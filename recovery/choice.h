/* Which snapshot a node starts from, worked out on its catalog's contents alone. */
#pragma once

#include "recovery/contents.h"

struct choice {
    struct commit_record newest; /* of all nodes */
    uint64_t back_to;            /* the number of an older snapshot to go to instead, or 0 */
    uint64_t incarnation, members;
};

/* Counts in the next node, in their order. */
void choice_hear(struct choice *choice, const struct commit_record *newest, uint64_t folder_id);

/* Makes the chosen snapshot the newest of `contents`. Errors name `folder`. */
int choice_apply(const struct choice *choice, struct catalog_contents *contents,
                 const char *folder);

/* Fails with EINVAL if these contents are another node's. */
int choice_check_node(const struct catalog_contents *contents, uint32_t node, uint32_t node_count,
                      const char *folder);

/* A kept snapshot; or NULL, with EINVAL and a message that says which there are. */
const struct snapshot *choice_find(const struct history *history, uint64_t number,
                                   const char *folder);
