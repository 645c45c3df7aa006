/* Runs the nodes of a local cluster as child processes, and starts again any that is killed. */
#pragma once

#include "engine/runtime/job.h"

/* Gives the job's nodes their addresses and a secret. */
int supervise(struct job *job, struct outcome *outcome);
