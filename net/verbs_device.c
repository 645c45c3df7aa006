#include "net/verbs_device.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/error.h"
#include "net/card.h"

/* RXE_VENDOR_ID in the kernel. A device can be given any name, so its name says nothing. */
enum { SOFT_ROCE_VENDOR = 0xffffff };

int set_nonblocking(int fd)
{
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || fcntl(fd, F_SETFL, flags | O_NONBLOCK))
        return error_errno("cannot set up an RDMA descriptor");
    return 0;
}

static bool has_devices(void)
{
    int count = 0;
    struct ibv_device **devices = ibv_get_device_list(&count);
    if (!devices)
        return false;
    ibv_free_device_list(devices);
    return count > 0;
}

int verbs_bind(struct binding *binding, const struct address *address)
{
    char host[ADDRESS_TEXT_MAX];
    address_host(address, host);
    if (!has_devices())
        return error_set(ENODEV, "this host has no RDMA device; load the adapter's driver and "
                                 "install ibverbs-providers, set up soft-RoCE with "
                                 "tools/rxe-setup, or use transport tcp");
    if (address_is_loopback(address))
        return error_set(ENODEV,
                         "%s is a loopback address, which RDMA cannot use; give each node the "
                         "address of an RDMA interface, or use transport shm",
                         host);
    /*
     * On older kernels, a fork would leave the device writing to the child's copy of a page. This
     * is refused once any memory is marked, which a driver may do as soon as its device is opened.
     */
    if (ibv_is_fork_initialized() == IBV_FORK_DISABLED && ibv_fork_init())
        return error_set(EIO, "cannot make RDMA memory safe across fork; set RDMAV_FORK_SAFE=1");
    binding->events = rdma_create_event_channel();
    if (!binding->events || rdma_create_id(binding->events, &binding->id, NULL, RDMA_PS_TCP))
        return error_errno("cannot reach the RDMA connection manager (try modprobe rdma_ucm)");
    TRY(set_nonblocking(binding->events->fd));

    struct address any_port = *address;
    address_set_port(&any_port, 0);
    if (rdma_bind_addr(binding->id, &any_port.any) || !binding->id->verbs)
        return error_set(ENODEV,
                         "no RDMA device has the address %s; use the address of an IPoIB or RoCE "
                         "interface, or set up soft-RoCE on this one with tools/rxe-setup",
                         host);
    return 0;
}

void verbs_unbind(struct binding *binding)
{
    if (binding->id)
        rdma_destroy_id(binding->id);
    if (binding->events)
        rdma_destroy_event_channel(binding->events);
}

static int classify(const struct rdma_cm_id *id)
{
    const char *name = ibv_get_device_name(id->verbs->device);
    if (id->verbs->device->transport_type != IBV_TRANSPORT_IB)
        return error_set(ENODEV,
                         "%s is neither InfiniBand nor RoCE, and cannot write with an immediate; "
                         "use transport tcp",
                         name);
    struct ibv_device_attr device;
    struct ibv_port_attr port;
    if (ibv_query_device(id->verbs, &device) || ibv_query_port(id->verbs, id->port_num, &port))
        return error_set(ENODEV, "cannot query the RDMA device %s", name);
    if (port.state != IBV_PORT_ACTIVE)
        return error_set(ENODEV,
                         "port %u of %s is not active (%s); check the link and, on InfiniBand, "
                         "the subnet manager",
                         id->port_num, name, ibv_port_state_str(port.state));
    if (port.link_layer != IBV_LINK_LAYER_ETHERNET)
        return RDMA_INFINIBAND;
    return device.vendor_id == SOFT_ROCE_VENDOR ? RDMA_SOFT_ROCE : RDMA_ROCE;
}

int verbs_probe(const struct address *address)
{
    struct binding binding = { 0 };
    int result = verbs_bind(&binding, address);
    if (result == 0)
        result = classify(binding.id);
    verbs_unbind(&binding);
    return result;
}

int verbs_memory_error(const char *what, size_t bytes)
{
    struct rlimit limit;
    if ((errno != ENOMEM && errno != EPERM) || getrlimit(RLIMIT_MEMLOCK, &limit) ||
        limit.rlim_cur == RLIM_INFINITY)
        return error_errno("cannot set up %s for RDMA", what);
    return error_set(ENOMEM,
                     "cannot lock %s for RDMA: the rings to this one node take %zu KiB, and the "
                     "memlock limit for all is %llu KiB; raise it with 'ulimit -l unlimited', "
                     "limits.conf or LimitMEMLOCK=infinity, or use transport tcp",
                     what, bytes >> 10, (unsigned long long)limit.rlim_cur >> 10);
}
