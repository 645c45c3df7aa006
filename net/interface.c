#include "net/interface.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/sysfile.h"

void interface_name(const struct ifaddrs *entry, char name[IF_NAMESIZE])
{
    snprintf(name, IF_NAMESIZE, "%.*s", (int)strcspn(entry->ifa_name, ":"), entry->ifa_name);
}

static bool has_host(const struct ifaddrs *entry, const struct address *address)
{
    const struct address *own = (const struct address *)(const void *)entry->ifa_addr;
    if (!own || entry->ifa_addr->sa_family != address->any.sa_family)
        return false;
    return address->any.sa_family == AF_INET
               ? own->v4.sin_addr.s_addr == address->v4.sin_addr.s_addr
               : IN6_ARE_ADDR_EQUAL(&own->v6.sin6_addr, &address->v6.sin6_addr);
}

bool interface_of(const struct address *address, char name[IF_NAMESIZE])
{
    struct ifaddrs *all;
    if (getifaddrs(&all) < 0)
        return false;
    const struct ifaddrs *entry = all;
    while (entry && !has_host(entry, address))
        entry = entry->ifa_next;
    if (entry)
        interface_name(entry, name);
    freeifaddrs(all);
    return entry != NULL;
}

/* The bus device that knows its node may be several levels above the interface. */
int interface_numa_node(const char *name)
{
    struct path link, device;
    if (path_format(&link, "/sys/class/net/%s", name) < 0 || !realpath(link.text, device.text))
        return -1;
    long node = -1;
    for (char *slash; node < 0 && (slash = strrchr(device.text, '/')); *slash = '\0')
        node = sysfile_number("%s/numa_node", device.text);
    return (int)node;
}
