/* All the checks of one host, in order. */
#pragma once

#include "engine/runtime/cluster.h"
#include "tools/doctor/findings.h"
#include "tools/doctor/request.h"

/* `cluster` may be NULL. With one, this host is its node `self`, and meets the others. */
void examine_node(struct findings *findings, const struct request *request,
                  const struct cluster *cluster, int self);
