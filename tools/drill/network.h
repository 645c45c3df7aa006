/*
 * A network that can be cut. The site's agent and each node's have a network namespace of their
 * own, and a virtual cable runs from each node to the site, which routes. None leads anywhere else.
 */
#pragma once

#include <sys/types.h>

#include "net/address.h"

#define NETWORK_PREFIX "10.99.0."
#define NETWORK_NODE NETWORK_PREFIX "1%02d"
#define NETWORK_ROUTER NETWORK_PREFIX "1"

enum { CUT_ANYONE = -1 }; /* the router too */

/* The packets that are dropped. */
struct cut {
    int from, to;
};

/* Fails, with the reason, if this process could not make such a network. */
int network_check(void);

/* These three come in order; the second is the node's, and the others are the router's. */
int network_open(void);
int network_join(int node, pid_t router);
int network_plug(int node);

int network_cut(const struct cut *cut);
int network_heal(const struct cut *cut);

/*
 * A port of its own keeps a node away from the real job and from other drills. Returns a socket
 * that is bound but does not listen: that lets a server use the port, and holds it between the
 * server's lives.
 */
int network_reserve_port(const char *host, char reserved[ADDRESS_TEXT_MAX]);
