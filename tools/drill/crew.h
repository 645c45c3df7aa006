/* The agents of one run: calling them, giving them what its faults need, and dismissing them. */
#pragma once

#include "tools/drill/run.h"

/* Set the run's first five fields before. The nodes start at the first wait. */
int crew_open(struct run *run, const char *label);
void crew_close(struct run *run, bool keep);

/* Gives every node its usual role. */
void crew_reset_roles(struct run *run);

/* Writes the cluster file by the nodes' roles. It holds for the processes that start later. */
int crew_write_list(struct run *run);

/* Appends the committed files of a sink. */
int crew_read_output(struct run *run, int sink, struct buffer *text);
