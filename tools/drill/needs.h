/* What a kind of fault takes, and which kinds can be had with these nodes, hosts and job. */
#pragma once

#include "engine/plan/pipelines.h"

enum need {
    NEED_PEERS = 1 << 0,
    NEED_REPLICAS = 1 << 1,
    NEED_SHARED_INPUT = 1 << 2,
    NEED_SPARE = 1 << 3, /* one node more */
    NEED_ETCD = 1 << 4,
    NEED_SHARED_OUTPUT = 1 << 5,
    NEED_NETWORK = 1 << 6,  /* see network.h */
    NEED_OWN_DISK = 1 << 7, /* see scratch_own_disk(); it does without, too */
    NEEDS = 8,
};

struct setup;

/*
 * Sets setup->kinds. A kind that cannot be had is an error if it was asked for by name; otherwise
 * it is left out, and standard output says why.
 */
int needs_choose_kinds(struct setup *setup, const struct pipelines *pipelines);
