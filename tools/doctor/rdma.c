#include "tools/doctor/rdma.h"

#include <errno.h>
#include <string.h>

/* The MTUs that go with RDMA's largest packets, of 4 KiB. */
enum { ROCE_MTU = 4200, IPOIB_MTU = 4092 };

struct trial {
    struct findings *findings;
    const struct fabric *fabric;
    const struct rdma_need *need;
};

const char *rdma_kind_name(enum rdma_kind kind)
{
    static const char *const names[] = {
        [RDMA_SOFT_ROCE] = "soft-RoCE", [RDMA_ROCE] = "RoCE", [RDMA_INFINIBAND] = "InfiniBand"
    };
    return kind > RDMA_NONE && kind < COUNT_OF(names) ? names[kind] : "unknown RDMA";
}

static bool asks_for(const struct trial *t, const char *transport)
{
    return strcmp(t->need->transport, transport) == 0;
}

/* Without RDMA, `auto` still runs. */
static enum level without_rdma(const struct trial *t)
{
    return asks_for(t, "verbs") ? LEVEL_PROBLEM : LEVEL_WARNING;
}

static const char *consequence(const struct trial *t)
{
    return asks_for(t, "verbs") ? "transport verbs cannot run" : "hosts will talk over TCP";
}

static const struct interface *own_interface(const struct trial *t, const struct port *port)
{
    for (int i = 0; t->need->interface && i < port->interface_count; i++)
        if (strcmp(port->interfaces[i].name, t->need->interface) == 0)
            return &port->interfaces[i];
    return NULL;
}

/* The node's own, or else one with an address, or else the first; or NULL. */
static const struct interface *best_interface(const struct trial *t, const struct port *port)
{
    const struct interface *best = own_interface(t, port);
    for (int i = 0; !best && i < port->interface_count; i++)
        if (*port->interfaces[i].address)
            best = &port->interfaces[i];
    return best || !port->interface_count ? best : port->interfaces;
}

static void fix_device_file(const struct trial *t, int errnum, const char *name, const char *module)
{
    if (errnum == ENOENT)
        fix(t->findings, "sudo modprobe %s  # a container needs --device /dev/infiniband", module);
    else
        fix(t->findings, "sudo chmod a+rw /dev/infiniband/%s", name);
}

static bool judge_access(const struct trial *t, const struct port *port)
{
    const char *file = port->verbs_file.text;
    if (port->verbs_errno) {
        finding(t->findings, LEVEL_WARNING, "device", "cannot use %s: /dev/infiniband/%s: %s",
                port->device, *file ? file : "uverbs*", strerror(port->verbs_errno));
        fix_device_file(t, port->verbs_errno, file, "ib_uverbs");
    } else if (!port->has_provider) {
        finding(t->findings, LEVEL_WARNING, "device", "libibverbs has no driver for %s",
                port->device);
        fix(t->findings, "sudo apt-get install ibverbs-providers");
    }
    return !port->verbs_errno && port->has_provider;
}

static void refuse_link(const struct trial *t, const struct port *port, enum level level)
{
    const struct interface *interface = best_interface(t, port);
    const char *physical = strchr(port->physical.text, ' ');
    physical = physical ? physical + 1 : "unknown";
    bool infiniband = port->kind == RDMA_INFINIBAND;
    if (infiniband && port->state > IBV_PORT_DOWN) {
        finding(t->findings, level, "port", "%s/%d has a link, but no subnet manager has set it up",
                port->device, port->number);
        fix(t->findings, "sudo apt-get install opensm && sudo systemctl start opensm  # on one "
                         "host of the fabric, or enable the switch's own");
        return;
    }
    finding(t->findings, level, "port", "%s/%d is down (%s)", port->device, port->number, physical);
    if (infiniband && strcmp(physical, "Disabled") == 0)
        fix(t->findings, "sudo ibportstate -C %s -P %d -D 0 %d enable", quoted(port->device).text,
            port->number, port->number);
    else if (!infiniband && interface && !interface->is_up)
        fix(t->findings, "sudo ip link set %s up", quoted(interface->name).text);
    else
        fix(t->findings, "rdma link show %s/%d  # after checking the cable and the switch's port",
            quoted(port->device).text, port->number);
}

static void describe_link(const struct trial *t, const struct port *port)
{
    const char *rate = port->rate.text;
    if (port->kind == RDMA_SOFT_ROCE) {
        finding(t->findings, LEVEL_OK, "port",
                "%s/%d is active: soft-RoCE (rxe), which is software and only for rehearsal",
                port->device, port->number);
    } else if (port->kind == RDMA_INFINIBAND && (strstr(rate, "(1X") || strstr(rate, "SDR"))) {
        finding(t->findings, LEVEL_WARNING, "port",
                "%s/%d is active at only %s, which suggests a bad cable", port->device,
                port->number, rate);
        fix(t->findings, "sudo iblinkinfo -C %s -P %d  # after reseating or changing it",
            quoted(port->device).text, port->number);
    } else {
        finding(t->findings, LEVEL_OK, "port", "%s/%d is active: %s, %s", port->device,
                port->number, rdma_kind_name(port->kind), rate);
    }
}

/* RDMA uses IPoIB only to find its peers, so the mode and MTU matter to TCP alone. */
static void describe_ipoib(const struct trial *t, const struct interface *interface,
                           const char *address)
{
    bool slow = asks_for(t, "tcp") && interface->mtu < IPOIB_MTU;
    finding(t->findings, slow ? LEVEL_WARNING : LEVEL_OK, "ipoib",
            "%s has the address %s; %s mode and MTU %ld %s", interface->name, address,
            *interface->mode.text ? interface->mode.text : "its", interface->mtu,
            slow ? "slow TCP down" : "matter only to TCP");
    if (slow)
        fix(t->findings,
            "sudo ip link set %s type ipoib mode connected && sudo ip link set %s mtu 65520  # if "
            "the driver refuses, give the partition mtu=5 in the subnet manager",
            quoted(interface->name).text, quoted(interface->name).text);
}

static void describe_roce(const struct trial *t, const struct interface *interface,
                          const char *address)
{
    bool slow = !asks_for(t, "tcp") && interface->mtu < ROCE_MTU;
    finding(t->findings, slow ? LEVEL_WARNING : LEVEL_OK, "roce",
            "%s has the address %s and MTU %ld%s", interface->name, address, interface->mtu,
            slow ? ", too small for RDMA's packets of 4 KiB" : "");
    if (slow)
        fix(t->findings, "sudo ip link set %s mtu %d  # on every node, if the switches allow it",
            quoted(interface->name).text, ROCE_MTU);
}

static bool judge_interface(const struct trial *t, const struct port *port, enum level level)
{
    const struct interface *interface = best_interface(t, port);
    bool infiniband = port->kind == RDMA_INFINIBAND;
    const char *topic = infiniband ? "ipoib" : "roce";
    if (!interface) {
        finding(t->findings, level, topic, "%s/%d has no %s interface, by which nodes find it",
                port->device, port->number, infiniband ? "IPoIB" : "network");
        fix(t->findings, infiniband ? "sudo modprobe ib_ipoib"
                                    : "rdma link show  # and run in that netdev's namespace");
    } else if (!*interface->address) {
        finding(t->findings, level, topic, "%s, the interface of %s/%d, has no IP address",
                interface->name, port->device, port->number);
        fix(t->findings, "sudo ip address add ADDRESS/PREFIX dev %s && sudo ip link set %s up",
            quoted(interface->name).text, quoted(interface->name).text);
    } else if (!interface->is_up) {
        finding(t->findings, level, topic, "%s, the interface of %s/%d, is down", interface->name,
                port->device, port->number);
        fix(t->findings, "sudo ip link set %s up", quoted(interface->name).text);
    } else {
        (infiniband ? describe_ipoib : describe_roce)(
            t, interface, own_interface(t, port) ? t->need->address : interface->address);
        return true;
    }
    return false;
}

/* Returns whether RDMA can run on it. A dead port is a problem only if it is the node's. */
static bool judge_port(const struct trial *t, const struct port *port)
{
    enum level level = own_interface(t, port) ? LEVEL_PROBLEM : LEVEL_WARNING;
    if (port->kind == RDMA_NONE) {
        finding(t->findings, LEVEL_WARNING, "device",
                "%s is neither InfiniBand nor RoCE, so it cannot write with an immediate",
                port->device);
        fix(t->findings, "weir run --transport tcp ...  # or switch the adapter to RoCE");
        return false;
    }
    if (port->state != IBV_PORT_ACTIVE) {
        refuse_link(t, port, level);
        return false;
    }
    describe_link(t, port);
    bool accessible = asks_for(t, "tcp") || judge_access(t, port);
    return judge_interface(t, port, level) && accessible;
}

static void fix_with_rxe(const struct trial *t)
{
    const char *interface = t->need->interface ?: t->fabric->ethernet;
    if (!t->fabric->has_rxe_driver)
        fix(t->findings, "sudo apt-get install linux-image-amd64  # and boot it, to rehearse on "
                         "soft-RoCE: this kernel has no rdma_rxe");
    fix(t->findings,
        "sudo modprobe -a rdma_rxe rdma_ucm && sudo rdma link add rxe0 type rxe netdev %s  # "
        "soft-RoCE, for rehearsal",
        *interface ? quoted(interface).text : "INTERFACE");
}

static void refuse_host(const struct trial *t)
{
    const char *adapter = t->fabric->adapter.text;
    if (*adapter) {
        finding(t->findings, without_rdma(t), "rdma",
                "the adapter at PCI %s has no RDMA device, so %s", adapter, consequence(t));
        fix(t->findings, "sudo apt-get install rdma-core && sudo modprobe mlx5_ib  # or the "
                         "adapter's own driver");
        return;
    }
    finding(t->findings, without_rdma(t), "rdma", "this host has no RDMA device, so %s",
            consequence(t));
    fix_with_rxe(t);
}

static bool judge_manager(const struct trial *t)
{
    int errnum = t->fabric->manager_errno;
    if (!errnum)
        return true;
    finding(t->findings, without_rdma(t), "rdma", "cannot use /dev/infiniband/rdma_cm (%s), so %s",
            strerror(errnum), consequence(t));
    fix_device_file(t, errnum, "rdma_cm", "rdma_ucm");
    return false;
}

/* `ready` is a port on which RDMA could run, or NULL. */
static void refuse_address(const struct trial *t, const struct port *ready)
{
    finding(t->findings, without_rdma(t), "rdma", "%s is on %s, which has no RDMA device, so %s",
            t->need->address, t->need->interface, consequence(t));
    if (ready)
        fix(t->findings, "# in the cluster file, give this node the address %s, of %s",
            best_interface(t, ready)->address, best_interface(t, ready)->name);
    else
        fix(t->findings, "# mend a port as above, and put its address in the cluster file");
}

bool judge_rdma(struct findings *findings, const struct fabric *fabric,
                const struct rdma_need *need)
{
    const struct trial *t = &(struct trial){ findings, fabric, need };
    const struct port *ready = NULL, *own = NULL;
    for (const struct port *port = fabric->ports; port < fabric->ports + fabric->port_count;
         port++) {
        if (asks_for(t, "tcp") && !own_interface(t, port))
            continue;
        if (own_interface(t, port))
            own = port;
        if (judge_port(t, port) && (!ready || port == own))
            ready = port;
    }
    if (asks_for(t, "tcp"))
        return false;
    if (need->is_bound && !own) {
        finding(findings, LEVEL_OK, "rdma", "an RDMA device serves %s", need->address);
        return true;
    }
    if (!fabric->port_count) {
        refuse_host(t);
    } else if (need->interface && !own) {
        refuse_address(t, ready);
    } else if (!ready || (own && ready != own)) {
        finding(findings, without_rdma(t), "rdma", "%s ready, so %s",
                own ? "the node's port is not" : "no port is", consequence(t));
        fix(findings, "# see the port's fixes above");
    } else {
        return judge_manager(t);
    }
    return false;
}
