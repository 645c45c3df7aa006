/*
 * Turns bootstrap connections into connected links, in three rounds with every other node: swap
 * offers, connect the providers, and say so. Until a node has said so, its heartbeats are notes
 * on the bootstrap connection. After the last round they can all be frames.
 */
#pragma once

#include "net/join.h"
#include "net/link.h"

/*
 * `members` and `links` are indexed by node, and the links are open. `least_limit` is the least
 * silence limit of any node. Fails as mesh_join() does.
 */
int connect_links(const struct mesh_config *config, const struct provider *provider,
                  struct member *members, struct link *links, int64_t least_limit);
