/* The network interface behind an address of this host. */
#pragma once

#include <ifaddrs.h>
#include <net/if.h>

#include "net/address.h"

/* Fills `name` from an entry of getifaddrs(), without the label of an alias such as "ib0:1". */
void interface_name(const struct ifaddrs *entry, char name[IF_NAMESIZE]);

/* False if no interface has the address. */
bool interface_of(const struct address *address, char name[IF_NAMESIZE]);

/* The NUMA node that the interface's adapter is attached to, or -1. */
int interface_numa_node(const char *name);
