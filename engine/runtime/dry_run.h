/* --dry-run: all of a start that changes nothing. It can be tried on the folder of a running job.
 */
#pragma once

#include "engine/runtime/job.h"

/*
 * Prints what would become of each operator's state on nodes `first` to `last` of `node_count`, and
 * fails as their start would.
 */
int dry_run(const struct job *job, int first, int last, int node_count);
