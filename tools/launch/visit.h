/* One call to a node's host, which lasts as long as one process of the node does. */
#pragma once

#include "tools/launch/team.h"

struct visit {
    struct team *team;
    int node;
    const char *destination;
    bool was_started; /* by this visit or an earlier one */
    struct fate fate;
};

/*
 * Returns 0 once the node has ended, one way or another, and fills `fate`. Fails with ECONNRESET
 * if the host did not answer or the line dropped, and ECANCELED if the job ended before it
 * answered.
 */
int visit_host(struct visit *visit);
