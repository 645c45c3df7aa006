/* Slurm's short way to write a list of names or numbers: "gpu1,n[08-10,12]". */
#pragma once

#include "base/arena.h"

/* Fills `names`, in order, and returns how many there are. More than `most` is E2BIG. */
int hostlist_expand(const char *list, const char **names, int most, struct arena *arena);
