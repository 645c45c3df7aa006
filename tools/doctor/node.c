#include "tools/doctor/node.h"

#include <string.h>

#include "base/error.h"
#include "net/verbs_device.h"
#include "tools/doctor/host.h"
#include "tools/doctor/links.h"
#include "tools/doctor/rdma.h"
#include "tools/doctor/storage.h"

/* Whoever watches a join can test guesses offline. */
enum { SECRET_BYTES_LEAST = 16 };

static bool asks_for(const struct request *request, const char *transport)
{
    return strcmp(request->transport, transport) == 0;
}

/* Returns whether RDMA would be used. */
static bool check_rdma(struct findings *findings, const struct rdma_need *need)
{
    struct ifaddrs *addresses = NULL;
    getifaddrs(&addresses);
    struct fabric_sources sources = { "", addresses, ibv_get_device_list(NULL) };
    struct fabric fabric;
    fabric_survey(&fabric, &sources);
    if (sources.devices)
        ibv_free_device_list(sources.devices);
    freeifaddrs(addresses);
    bool used = judge_rdma(findings, &fabric, need);
    if (strcmp(need->transport, "tcp") != 0)
        check_memlock(findings, used || strcmp(need->transport, "verbs") == 0 ? LEVEL_PROBLEM
                                                                              : LEVEL_WARNING);
    return used;
}

/* Also does what a job would do, since sysfs does not show all that can go wrong. */
static enum rdma_kind check_rdma_at(struct findings *findings, const struct request *request,
                                    const struct address *address, const char *interface)
{
    char host[ADDRESS_TEXT_MAX];
    int kind = verbs_probe(address);
    struct error refusal = *error_last();
    struct rdma_need need = { request->transport, address_host(address, host), interface,
                              kind >= 0 };
    if (check_rdma(findings, &need) && kind < 0) {
        finding(findings, asks_for(request, "verbs") ? LEVEL_PROBLEM : LEVEL_WARNING, "rdma", "%s",
                refusal.message);
        fix(findings, "ibv_devinfo; rdma link show  # of ibverbs-utils and iproute2, to see why");
    }
    return kind < 0 ? RDMA_NONE : (enum rdma_kind)kind;
}

static bool has_remote_node(const struct cluster *cluster)
{
    struct address address;
    for (int i = 0; i < cluster->count; i++)
        if (address_resolve(cluster->nodes[i].address, &address) == 0 &&
            !address_is_loopback(&address))
            return true;
    return false;
}

/* Returns whether the node can listen on it. */
static bool check_address(struct findings *findings, const struct request *request,
                          const struct cluster *cluster, int self, struct address *address,
                          char interface[IF_NAMESIZE])
{
    const struct mesh_node *node = &cluster->nodes[self];
    if (address_resolve(node->address, address) < 0) {
        finding(findings, LEVEL_PROBLEM, "address", "%s", error_last()->message);
        fix(findings, "# add the host to /etc/hosts, or put its IP address in the cluster file");
        return false;
    }
    bool loopback = address_is_loopback(address);
    if (!loopback && !interface_of(address, interface)) {
        finding(findings, LEVEL_PROBLEM, "address", "%s, of node %s, is not on this host",
                node->address, node->name);
        fix(findings, "ip -brief address  # and put one of these in the cluster file");
        return false;
    }
    if (loopback && (asks_for(request, "verbs") || has_remote_node(cluster))) {
        finding(findings, asks_for(request, "verbs") ? LEVEL_PROBLEM : LEVEL_WARNING, "address",
                "%s is a loopback address, which neither RDMA nor another host can reach",
                node->address);
        fix(findings, "ip -brief address  # and put another in the cluster file");
        return !asks_for(request, "verbs");
    }
    finding(findings, LEVEL_OK, "address", "node %s is at %s, on %s", node->name, node->address,
            loopback ? "the loopback interface" : interface);
    return true;
}

static void check_secret(struct findings *findings, const struct cluster *cluster)
{
    if (cluster->secret.length >= SECRET_BYTES_LEAST)
        return;
    finding(findings, LEVEL_WARNING, "secret", "the secret is short enough to be guessed");
    fix(findings, "head -c 32 /dev/urandom | base64  # makes one for all nodes");
}

static void check_member(struct findings *findings, const struct request *request,
                         const struct cluster *cluster, int self)
{
    struct address address;
    char interface[IF_NAMESIZE] = "";
    enum rdma_kind kind = RDMA_NONE;
    check_secret(findings, cluster);
    if (!check_address(findings, request, cluster, self, &address, interface))
        return;
    if (*interface && !asks_for(request, "shm"))
        kind = check_rdma_at(findings, request, &address, interface);
    if (kind != RDMA_NONE || !asks_for(request, "verbs"))
        check_links(findings, request, cluster, self, kind);
}

void examine_node(struct findings *findings, const struct request *request,
                  const struct cluster *cluster, int self)
{
    check_cpus(findings);
    check_compiler(findings);
    check_io_uring(findings);
    check_dax(findings, "");
    if (request->state)
        check_state(findings, request->state);
    if (cluster)
        check_member(findings, request, cluster, self);
    else if (!asks_for(request, "shm"))
        check_rdma(findings, &(struct rdma_need){ .transport = request->transport });
}
