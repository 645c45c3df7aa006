/*
 * A job's operators that have state, statement by statement: a source, any aggregations, a sink.
 * Each snapshot holds the manifest of the job that took it, so that an edited job can tell what it
 * finds there, and a person can too.
 */
#pragma once

#include "engine/plan/pipelines.h"
#include "state/space.h"

/* Stored format. */
enum operator_kind { OPERATOR_SOURCE = 0, OPERATOR_AGGREGATION = 1, OPERATOR_SINK = 2 };

struct manifest_entry {
    uint64_t owner;    /* names its spaces */
    uint64_t computes; /* a fingerprint */
    enum operator_kind kind;
    const char *text;   /* what it does, in words */
    const char *folder; /* a file sink's; or "" */
};

/* Zeroed, it is empty. */
struct manifest {
    struct manifest_entry *entries;
    size_t count;
    struct arena arena;
};

/* With the owners that a fresh start would have. */
int manifest_of_job(struct manifest *manifest, const struct pipelines *pipelines);
void manifest_free(struct manifest *manifest);

/* A snapshot of format 1 has an empty one. */
int manifest_load(struct manifest *manifest, struct space *from);
void manifest_store(const struct manifest *manifest, struct space *to);

/* The entry of a pipeline's head. That of its tail is the next. */
static inline size_t manifest_index(const struct pipelines *pipelines, int pipeline)
{
    return (size_t)pipeline + (size_t)pipelines->list[pipeline].statement;
}
