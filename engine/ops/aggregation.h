/*
 * The two halves of an aggregation. The tail folds rows where they are read, and sends the partial
 * results to the owner of each key group. The head, at the owner, merges them into state.
 */
#pragma once

#include "engine/plan/plan.h"
#include "engine/runtime/outbox.h"
#include "engine/runtime/stage.h"
#include "engine/runtime/topology.h"
#include "state/pager.h"

struct aggregation {
    const struct node *node;
    uint64_t name; /* of its state */
    const struct accumulator_code *code;
    const struct topology *topology;
    struct archive *archive; /* or NULL */
    struct account *account;
};

struct tail *fold_tail_open(const struct aggregation *aggregation, const struct lanes *to);

/* `worker` is numbered across the cluster. */
struct head *aggregate_head_open(const struct aggregation *aggregation, int worker,
                                 const struct lanes *from);
