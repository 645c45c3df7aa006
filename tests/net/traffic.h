/* Sends a known stream on each of a node's channels, in pieces of random size, and checks it. */
#pragma once

#include "tests/net/cluster.h"

/*
 * On channels that are still unused, moves `laps` times the size of each ring. Sleeps on the node's
 * waker when it cannot go on, so a lost wake-up fails it. Control messages are dropped.
 */
int traffic_run(struct node *node, uint64_t laps);
