/* A node's meeting with the others, and what its figures mean. */
#pragma once

#include "engine/runtime/cluster.h"
#include "net/card.h"
#include "tools/doctor/findings.h"
#include "tools/doctor/probe.h"
#include "tools/doctor/request.h"

struct measurement {
    const char *transport;
    enum rdma_kind kinds[MESH_NODES_MAX];
    struct link_table table;
};

/* `kind` is the RDMA device behind the node's address. */
void check_links(struct findings *findings, const struct request *request,
                 const struct cluster *cluster, int self, enum rdma_kind kind);

void judge_links(struct findings *findings, const struct cluster *cluster,
                 const struct measurement *measurement);
