/* Tries a job on its state folders as a start would, and prints which state would survive. */
#pragma once

#include "engine/runtime/job.h"

/* Nothing in the folders changes. `self` is the one node whose folder is at hand, or -1 for all. */
int dry_run(const struct job *job, int self);
