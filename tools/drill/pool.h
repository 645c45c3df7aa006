/* Runs the drills of all seeds, each in a process of its own, several at a time. */
#pragma once

#include "tools/drill/summary.h"

/* At a signal it starts no more, and returns once the others have cleaned up. */
int pool_run(const struct setup *setup, const struct answer *answer, struct summary *summary);
