/* The folder in which a node of the job's cluster keeps its state. */
#pragma once

#include "base/files.h"
#include "engine/runtime/job.h"
#include "recovery/store.h"

/* Changes nothing. */
int home_find(struct path *path, const struct job *job, int self);

int home_open(struct store **store, const struct job *job, int self, struct notices notices);
