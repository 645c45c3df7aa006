/*
 * When to send heartbeats, and when another node has been silent for too long. The coordinator
 * keeps one while it connects the links, and the mesh thread from then on.
 *
 * Silence is measured in time spent listening. While this thread did not run, the other node may
 * have been stopped too, so a long pause counts as two beats.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "net/mesh.h"

/* All times are in ns. */
struct pulse {
    int64_t limit;       /* on the silence of others */
    int64_t least_limit; /* of any node, which sets the pace of all */
    int64_t looked_at, beat_at;
    int64_t listened;              /* in all, until `looked_at` */
    int64_t heard[MESH_NODES_MAX]; /* what `listened` was then */
};

struct pulse pulse_begin(int64_t limit, int64_t least_limit, int64_t now);

/* Call before looking for news. Returns whether a beat is due, and takes it to be sent. */
bool pulse_advance(struct pulse *pulse, int64_t now);

static inline void pulse_hear(struct pulse *pulse, int node)
{
    pulse->heard[node] = pulse->listened;
}

/* Call after looking for news. Fails with -ECONNRESET if the node's time is up. */
int pulse_check(const struct pulse *pulse, int node);

/* When the next beat is due, or the time of one of a set of nodes is up. */
int64_t pulse_deadline(const struct pulse *pulse, uint64_t nodes);
