/* Makes a cluster of the tasks that one srun started, from what is in their environment. */
#pragma once

#include "engine/runtime/job.h"

/* Whether this process is, or was started by, one of several such tasks. */
bool slurm_has_peers(void);

/*
 * Gives the job's cluster a node for each task, and returns the number of this one. With
 * `may_lower_workers`, the job gets no more workers than the task has CPUs.
 */
int slurm_form_cluster(struct job *job, bool may_lower_workers);

/* An earlier step may have had more tasks. These are the nodes of theirs that this task runs. */
uint64_t slurm_leavers_of(const struct cluster *cluster, int self);
