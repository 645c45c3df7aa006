/* What the facts about a host's RDMA ports mean for a job. This asks the system nothing. */
#pragma once

#include "tools/doctor/fabric.h"
#include "tools/doctor/findings.h"

struct rdma_need {
    const char *transport;           /* auto, verbs or tcp */
    const char *address, *interface; /* of this node; or both NULL */
    bool is_bound; /* RDMA does work there, though sysfs may not show through which port */
};

/* Returns whether RDMA would be used: on the node's address, or on any if it has none. */
bool judge_rdma(struct findings *findings, const struct fabric *fabric,
                const struct rdma_need *need);

const char *rdma_kind_name(enum rdma_kind kind);
