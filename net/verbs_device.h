/* Finding the RDMA device behind an address. Every failure says how to mend it. */
#pragma once

#include <rdma/rdma_cma.h>

#include "net/address.h"

/* An rdma_cm id that is bound to a device, and its event channel, which never blocks. */
struct binding {
    struct rdma_event_channel *events;
    struct rdma_cm_id *id;
};

/* Binds to the host of `address`, on any port. Unbinding undoes as much as was done. */
int verbs_bind(struct binding *binding, const struct address *address);
void verbs_unbind(struct binding *binding);

/* The enum rdma_kind of the device that could carry a mesh on `address`. */
int verbs_probe(const struct address *address);

/* Records why registering or creating `what` failed, by errno. It takes locked memory. */
int verbs_memory_error(const char *what, size_t bytes);

int set_nonblocking(int fd);
