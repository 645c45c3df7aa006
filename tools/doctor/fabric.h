/*
 * The facts about a host's RDMA ports. They come from sysfs, which shows a device even where
 * libibverbs cannot use it.
 */
#pragma once

#include <infiniband/verbs.h>

#include "base/sysfile.h"
#include "net/card.h"
#include "net/interface.h"

enum { PORTS_MAX = 64, PORT_INTERFACES_MAX = 8 };

struct interface {
    char name[IF_NAMESIZE];
    char address[ADDRESS_TEXT_MAX]; /* one that a node could have, or "" */
    bool is_up;
    long mtu;
    struct sysfile mode; /* of IPoIB */
};

struct port {
    char device[IBV_SYSFS_NAME_MAX];
    int number;
    enum rdma_kind kind; /* RDMA_NONE for iWARP and the like */
    long state;          /* enum ibv_port_state */
    struct sysfile physical, rate;
    struct sysfile verbs_file; /* the device's name in /dev/infiniband, or "" */
    int verbs_errno;           /* why this user cannot use that, or 0 */
    bool has_provider;
    struct interface interfaces[PORT_INTERFACES_MAX];
    int interface_count;
};

struct fabric {
    struct port ports[PORTS_MAX];
    int port_count;
    int manager_errno;          /* the same for /dev/infiniband/rdma_cm */
    struct sysfile adapter;     /* the PCI address of an RDMA adapter, or "" */
    char ethernet[IF_NAMESIZE]; /* an Ethernet interface with an address, or "" */
    bool has_rxe_driver;
};

/* Where the facts come from. Tests make these up. */
struct fabric_sources {
    const char *root; /* goes before "/sys", "/dev" and "/lib" */
    const struct ifaddrs *addresses;
    struct ibv_device **devices; /* as libibverbs lists them, or NULL */
};

void fabric_survey(struct fabric *fabric, const struct fabric_sources *sources);
