/*
 * Passes descriptors to another process on this host, through a datagram socket in the abstract
 * namespace, which leaves no file behind. Anyone can see its name, so the datagram carries a token.
 */
#pragma once

#include <stdint.h>

enum { HANDOVER_FDS = 2 };

struct handover_address {
    uint8_t name[16];
    uint8_t token[16];
};

/* Makes up an address, and returns a socket that is readable when something has been sent to it. */
int handover_listen(struct handover_address *address);

/* Fails with -ECONNRESET if the receiver is gone. */
int handover_send(const struct handover_address *address, const int fds[HANDOVER_FDS]);

/* 1 with the descriptors, or 0 if they have not come. */
int handover_receive(int listener, const struct handover_address *address, int fds[HANDOVER_FDS]);
