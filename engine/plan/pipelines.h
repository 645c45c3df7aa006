/* The plan cut at its aggregations. Each piece is a pipeline, and becomes one C function. */
#pragma once

#include "engine/plan/plan.h"

struct pipeline {
    const struct node *head; /* a scan, or the aggregation that the pipeline before ends in */
    const struct node *tail; /* an aggregation or a sink */
    /* Of their state, in a fresh start. Stored format: the fingerprint, and how many before had the
     * same one. */
    uint64_t head_name, tail_name;
    int statement; /* counted from 0 */
};

struct pipelines {
    struct pipeline *list; /* each sink's, from its source on */
    int count;
    uint64_t identity; /* of the job. Stored format */
};

/* The result lives in the plan's arena. */
int pipelines_cut(struct plan *plan, struct pipelines *pipelines);

static inline bool pipeline_prints(const struct pipeline *pipeline)
{
    const struct node *tail = pipeline->tail;
    return tail->kind == NODE_SINK && (tail->table->connector == CONNECTOR_STDOUT ||
                                       tail->table->connector == CONNECTOR_PRINT);
}

/* What `weir explain` shows. */
void pipelines_describe(const struct pipelines *pipelines, struct buffer *out);
