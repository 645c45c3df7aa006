/* The inside of a listener. It belongs to the coordinator's thread. */
#pragma once

#include "net/address.h"
#include "net/mesh.h"

struct listener {
    int fd; /* never blocks */
    char address[ADDRESS_TEXT_MAX];
    /* Kept here because a listener outlives meshes: a node that rejoins does not repeat itself. */
    bool told_transport, told_caveat, told_loopback;
    uint64_t failed_starts; /* in a row */
};
