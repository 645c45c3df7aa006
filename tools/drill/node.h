/* A node's process, as its agent holds it. It is `weir run` with the fault hook set. */
#pragma once

#include <sys/types.h>

#include "base/fault.h"
#include "tools/drill/options.h"

/* Where a node is to kill or freeze itself. */
struct trap {
    bool freezes;
    int commits;              /* it is set once the node has made so many since it last restored */
    int visits[FAULT_POINTS]; /* then the first point to get this many visits springs it; or 0 */
};

/* What may differ between a node's lives. */
struct birth {
    double rate;
    int workers; /* 0 for the usual number */
    int replicas;
};

struct node_process {
    const struct options *options;
    const char *job, *folder; /* as for sandbox_open() */
    bool shares_output;
    int number;
    pid_t pid; /* 0 between lives */
    int news;  /* its messages for the director, which end when it does; or -1 */
    struct switches *switches;
};

int node_open(struct node_process *node);
void node_close(struct node_process *node);

int node_start(struct node_process *node, const struct birth *birth);

/* Returns whether there was a process. */
bool node_signal(const struct node_process *node, int number);

/* Once its news has ended: returns its wait status. */
int node_bury(struct node_process *node);

/* These hold for the present process, or else for the next. */
void node_set_trap(struct node_process *node, const struct trap *trap);
void node_fail_writes(struct node_process *node, bool failing);
