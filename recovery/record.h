/* What the nodes of a job agree on. All of it is stored format. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"
#include "recovery/shards.h"

/* Number 0 stands for the start of the job. Numbers go on rising across incarnations. */
struct snapshot_id {
    uint64_t incarnation, number;
};

static inline bool snapshot_same(struct snapshot_id a, struct snapshot_id b)
{
    return a.incarnation == b.incarnation && a.number == b.number;
}

enum ending {
    ENDING_NONE = 0,
    ENDING_STOPPED = 1,     /* the last of its run; the job can go on from it */
    ENDING_FINISHED = 2,    /* all input is read and every window is closed */
    ENDING_HANDED_OVER = 3, /* the last with some nodes that are leaving; the rest go on */
};

enum {
    RECORD_TOTALS = 12,
    /* The last of them: the nodes that had not yet checked all the pages that they restored. */
    TOTAL_UNCHECKED = RECORD_TOTALS - 1,
};

enum {
    MARK_WENT_BACK = 1, /* the user chose it, and gave up later ones */
    MARK_IMPORTED = 2,  /* this is a copy, and the original may have gone on */
    MARK_PARTED = 4, /* it was taken while the cluster had nodes that were leaving, or had left */
};

/* Says that every node's part of a snapshot is durable. */
struct commit_record {
    struct snapshot_id id;
    uint64_t ending;
    uint64_t totals[RECORD_TOTALS]; /* the engine's counters, summed over the nodes */
    uint64_t chosen_in; /* the incarnation that committed it, or the last to start from it */
    uint64_t job;       /* a hash of what the job computed */
    int64_t time;       /* of its cut, in milliseconds since 1970; 0 if unknown */
    uint64_t run;       /* random, from when the job first started */
    uint64_t roster;    /* a hash of its nodes' names; 0 in format 1 */
    uint64_t writers;   /* and of their state folders */
    uint16_t node_count, replicas;
    uint32_t marks;
};

static inline bool record_is_format_1(const struct commit_record *record)
{
    return record->id.number && !record->roster;
}

/* All that make up the snapshot. */
static inline struct shards record_shards(const struct commit_record *record)
{
    return shards_below(record->id.number ? MIN(ledger_shard(record->node_count), SHARDS) : 0);
}

/* Whether `a` overrules `b`. A start from any snapshot overrules all that came before. */
static inline bool record_is_later(const struct commit_record *a, const struct commit_record *b)
{
    return a->chosen_in != b->chosen_in ? a->chosen_in > b->chosen_in : a->id.number > b->id.number;
}
