/* The agent's child, which runs the job as `weir run --cluster` does. */
#pragma once

#include <sys/types.h>

#include "tools/launch/protocol.h"

struct launched_node {
    struct weir_sql sql;
    struct weir_options options;
    int64_t patience; /* for an earlier process of this node to let go of its address */

    pid_t pid;
    int rows, lifeline; /* pipes from it; the second only closes */
    struct fate *fate;  /* shared with it */
};

/* The caller has one thread, and holds the stop signals. The child dies with it. */
int launched_node_start(struct launched_node *node);

/* Completes the fate once the lifeline has closed. */
void launched_node_bury(struct launched_node *node);
