/* Keeps one node running, and decides what its end means for the job. Each has a thread. */
#pragma once

#include "tools/launch/visit.h"

struct minder {
    struct visit visit;
    pthread_t thread;
    int done_fd;            /* an eventfd, to which it adds 1 at its end */
    int deaths, lost_calls; /* in a row */
    bool is_away;           /* its last process did not end by itself */
};

/* The body of its thread; `context` is the minder. */
void *minder_run(void *context);
