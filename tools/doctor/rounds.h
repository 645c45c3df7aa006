/*
 * One doctor starts an agent, another doctor, for each node of a cluster, and prints what they
 * find. An agent stops waiting for its peers once its standard input ends.
 */
#pragma once

#include "engine/runtime/cluster.h"
#include "tools/doctor/findings.h"
#include "tools/doctor/request.h"

/* Reads the request's cluster file into `cluster`, and sends it as `weir launch` does. */
int make_rounds(struct findings *findings, const struct request *request, struct cluster *cluster);

/* In an agent: takes on the folder, the variables and the cluster of the one that started it. */
int agent_begin(struct cluster *cluster);
/* In place of a summary: shows that the findings are whole. */
void agent_end(struct findings *findings);
