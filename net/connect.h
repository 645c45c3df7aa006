/*
 * Turns bootstrap connections into connected links, in three rounds with every other node: swap
 * offers, connect the providers, and say so. The last round means that no node starts to expect
 * heartbeats while another is still setting up.
 */
#pragma once

#include "net/join.h"
#include "net/link.h"

/* `members` and `links` are indexed by node, and the links are open. Fails as mesh_join() does. */
int connect_links(const struct mesh_config *config, const struct provider *provider,
                  struct member *members, struct link *links);
