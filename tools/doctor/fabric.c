#include "tools/doctor/fabric.h"

#include <errno.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/files.h"
#include "tools/doctor/listing.h"

enum {
    GUID_DIGITS = 16,
    /* PCI classes without their last byte, and the maker whose Ethernet adapters all have RoCE. */
    CLASS_ETHERNET = 0x0200,
    CLASS_INFINIBAND = 0x0207,
    CLASS_OLD_INFINIBAND = 0x0c06,
    VENDOR_MELLANOX = 0x15b3,
};

static bool exists(const char *folder, const char *name)
{
    struct path path;
    return path_format(&path, "%s/%s", folder, name) == 0 && access(path.text, F_OK) == 0;
}

static int device_file_errno(const char *root, const char *name)
{
    struct path path;
    if (!*name || path_format(&path, "%s/dev/infiniband/%s", root, name) < 0)
        return ENOENT;
    return access(path.text, R_OK | W_OK) < 0 ? errno : 0;
}

/* Every interface that is up has a link-local IPv6 address, which says nothing. */
static void find_address(const struct ifaddrs *entry, const char *name, char text[ADDRESS_TEXT_MAX])
{
    for (text[0] = '\0'; entry && !text[0]; entry = entry->ifa_next) {
        char its_name[IF_NAMESIZE];
        interface_name(entry, its_name);
        int family = entry->ifa_addr ? entry->ifa_addr->sa_family : AF_UNSPEC;
        if (strcmp(its_name, name) != 0 || (family != AF_INET && family != AF_INET6))
            continue;
        struct address address = { .any.sa_family = (sa_family_t)family };
        memcpy(&address, entry->ifa_addr, address_length(&address));
        if (family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&address.v6.sin6_addr))
            address_host(&address, text);
    }
}

static void add_interface(struct port *port, const char *name, const struct fabric_sources *sources)
{
    for (int i = 0; i < port->interface_count; i++)
        if (strcmp(port->interfaces[i].name, name) == 0)
            return;
    /* The port may serve an interface of another network namespace. */
    long flags = sysfile_number("%s/sys/class/net/%s/flags", sources->root, name);
    if (flags < 0 || port->interface_count == PORT_INTERFACES_MAX)
        return;
    struct interface *interface = &port->interfaces[port->interface_count++];
    snprintf(interface->name, sizeof interface->name, "%.*s", IF_NAMESIZE - 1, name);
    find_address(sources->addresses, name, interface->address);
    interface->is_up = flags & IFF_UP;
    interface->mtu = sysfile_number("%s/sys/class/net/%s/mtu", sources->root, name);
    interface->mode = sysfile_read("%s/sys/class/net/%s/mode", sources->root, name);
}

/* A GID and an IPoIB hardware address both end in the port's GUID, but differ in their colons. */
static struct sysfile guid_of(struct sysfile address)
{
    struct sysfile guid = { "" };
    size_t digits = 0;
    for (size_t at = strlen(address.text); at-- && digits < GUID_DIGITS;)
        if (address.text[at] != ':')
            guid.text[digits++] = address.text[at];
    return guid;
}

static void find_ipoib(struct port *port, const char *folder, const struct fabric_sources *sources)
{
    struct sysfile guid = guid_of(sysfile_read("%s/gids/0", folder));
    glob_t all = list_paths("%s/sys/class/net/*", sources->root);
    for (size_t i = 0; i < all.gl_pathc; i++)
        if (sysfile_number("%s/type", all.gl_pathv[i]) == ARPHRD_INFINIBAND &&
            strcmp(guid_of(sysfile_read("%s/address", all.gl_pathv[i])).text, guid.text) == 0)
            add_interface(port, basename(all.gl_pathv[i]), sources);
    globfree(&all);
}

/* The GID table also knows VLANs and bonds, but may be empty while the interface is down. */
static void find_ethernet(struct port *port, const char *folder,
                          const struct fabric_sources *sources)
{
    glob_t gids = list_paths("%s/gid_attrs/ndevs/*", folder);
    for (size_t i = 0; i < gids.gl_pathc; i++)
        add_interface(port, sysfile_read("%s", gids.gl_pathv[i]).text, sources);
    globfree(&gids);
    add_interface(port, sysfile_read("%s/../../parent", folder).text, sources);
    glob_t own = list_paths("%s/../../device/net/*", folder);
    for (size_t i = 0; i < own.gl_pathc; i++)
        if (sysfile_number("%s/dev_port", own.gl_pathv[i]) == port->number - 1)
            add_interface(port, basename(own.gl_pathv[i]), sources);
    globfree(&own);
}

static enum rdma_kind kind_of(const char *folder)
{
    if (sysfile_number("%s/../../node_type", folder) != IBV_NODE_CA)
        return RDMA_NONE;
    if (strcmp(sysfile_read("%s/link_layer", folder).text, "Ethernet") != 0)
        return RDMA_INFINIBAND;
    return exists(folder, "../../parent") ? RDMA_SOFT_ROCE : RDMA_ROCE;
}

static void find_verbs(struct port *port, const struct fabric_sources *sources)
{
    glob_t all = list_paths("%s/sys/class/infiniband_verbs/uverbs*", sources->root);
    for (size_t i = 0; i < all.gl_pathc; i++)
        if (strcmp(sysfile_read("%s/ibdev", all.gl_pathv[i]).text, port->device) == 0)
            snprintf(port->verbs_file.text, sizeof port->verbs_file.text, "%s",
                     basename(all.gl_pathv[i]));
    globfree(&all);
    port->verbs_errno = device_file_errno(sources->root, port->verbs_file.text);
    for (struct ibv_device **device = sources->devices; device && *device; device++)
        port->has_provider |= strcmp((*device)->name, port->device) == 0;
}

static void survey_port(struct port *port, const char *device, const char *folder,
                        const struct fabric_sources *sources)
{
    *port = (struct port){
        .number = (int)strtol(basename(folder), NULL, 10),
        .kind = kind_of(folder),
        .state = sysfile_number("%s/state", folder),
        .physical = sysfile_read("%s/phys_state", folder),
        .rate = sysfile_read("%s/rate", folder),
    };
    snprintf(port->device, sizeof port->device, "%s", device);
    find_verbs(port, sources);
    (port->kind == RDMA_INFINIBAND ? find_ipoib : find_ethernet)(port, folder, sources);
}

static void find_ports(struct fabric *fabric, const struct fabric_sources *sources)
{
    glob_t devices = list_paths("%s/sys/class/infiniband/*", sources->root);
    for (size_t d = 0; d < devices.gl_pathc; d++) {
        glob_t ports = list_paths("%s/ports/*", devices.gl_pathv[d]);
        for (size_t p = 0; p < ports.gl_pathc && fabric->port_count < PORTS_MAX; p++)
            survey_port(&fabric->ports[fabric->port_count++], basename(devices.gl_pathv[d]),
                        ports.gl_pathv[p], sources);
        globfree(&ports);
    }
    globfree(&devices);
}

static void find_adapter(struct fabric *fabric, const char *root)
{
    glob_t all = list_paths("%s/sys/bus/pci/devices/*", root);
    for (size_t i = 0; i < all.gl_pathc && !*fabric->adapter.text; i++) {
        long kind = sysfile_number("%s/class", all.gl_pathv[i]) / 256;
        if (kind == CLASS_INFINIBAND || kind == CLASS_OLD_INFINIBAND ||
            (kind == CLASS_ETHERNET &&
             sysfile_number("%s/vendor", all.gl_pathv[i]) == VENDOR_MELLANOX))
            snprintf(fabric->adapter.text, sizeof fabric->adapter.text, "%s",
                     basename(all.gl_pathv[i]));
    }
    globfree(&all);
}

static void find_place_for_rxe(struct fabric *fabric, const struct fabric_sources *sources)
{
    glob_t all = list_paths("%s/sys/class/net/*", sources->root);
    for (size_t i = 0; i < all.gl_pathc && !*fabric->ethernet; i++) {
        char address[ADDRESS_TEXT_MAX];
        find_address(sources->addresses, basename(all.gl_pathv[i]), address);
        if (*address && sysfile_number("%s/type", all.gl_pathv[i]) == ARPHRD_ETHER)
            snprintf(fabric->ethernet, IF_NAMESIZE, "%s", basename(all.gl_pathv[i]));
    }
    globfree(&all);

    struct utsname system;
    char module[256];
    uname(&system);
    snprintf(module, sizeof module, "lib/modules/%s/kernel/drivers/infiniband/sw/rxe",
             system.release);
    fabric->has_rxe_driver =
        exists(sources->root, "sys/module/rdma_rxe") || exists(sources->root, module);
}

void fabric_survey(struct fabric *fabric, const struct fabric_sources *sources)
{
    memset(fabric, 0, sizeof *fabric);
    fabric->manager_errno = device_file_errno(sources->root, "rdma_cm");
    find_ports(fabric, sources);
    find_adapter(fabric, sources->root);
    find_place_for_rxe(fabric, sources);
}
