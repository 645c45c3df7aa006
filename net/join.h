/*
 * Gathers a bootstrap connection to every other node, and agrees with them on who is there.
 *
 * A node dials those before it in the list and accepts those after it. A connection that breaks is
 * made again alone, and a newer one from the same node replaces it, so no failure spreads.
 *
 * A node's roster is a digest of the newest card of every node. It sends each new roster to all,
 * and is done when all have sent it the roster that it has. Those that are done then hold the same
 * cards. If one has moved on since, mesh_start() finds out.
 */
#pragma once

#include "net/card.h"
#include "net/wire.h"

/* A node of the mesh, this one included. */
struct member {
    struct address address;
    struct card card;
    struct wire wire; /* closed for this node, and for one that agreed and then left */
};

/* Given every address and this node's card, fills in the other cards and wires. */
int join_members(const struct mesh_config *config, struct member *members);
