/*
 * A thread that answers a node's listener while its mesh runs. It lets nobody in, but a caller with
 * an older view hears of the newer one. Otherwise it would wait until the node next joins.
 */
#pragma once

#include "net/mesh.h"

struct doorman;

/* After mesh_join(), with the same configuration. */
struct doorman *doorman_start(const struct mesh_config *config);

/* Before the listener is used again. Takes NULL. */
void doorman_stop(struct doorman *doorman);
