/* Runs every node of a cluster as a child of this process, and starts again one that is killed. */
#pragma once

#include "engine/runtime/job.h"

/* Gives the job's cluster `node_count` nodes on the loopback address, and runs it. */
int supervise(struct job *job, int node_count, struct outcome *outcome);
