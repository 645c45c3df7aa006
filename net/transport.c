#include "net/transport.h"

#include <string.h>

#include "base/error.h"
#include "net/verbs_device.h"

static bool asks_for(const struct mesh_config *config, const char *name)
{
    return strcmp(config->transport, name) == 0;
}

static const struct provider *named_provider(const struct mesh_config *config)
{
    const struct provider *providers[] = { config->provider, &verbs_provider, &shm_provider,
                                           &tcp_provider };
    for (size_t i = 0; i < COUNT_OF(providers); i++)
        if (providers[i] && asks_for(config, providers[i]->name))
            return providers[i];
    return NULL;
}

int transport_check(const struct mesh_config *config)
{
    if (asks_for(config, "auto") || named_provider(config))
        return 0;
    return error_set(EINVAL, "unknown transport '%s': choose auto, verbs, shm or tcp",
                     config->transport);
}

int transport_survey(const struct mesh_config *config, struct member *self)
{
    if (!asks_for(config, "auto") && !asks_for(config, "verbs"))
        return 0;
    int kind = verbs_probe(&self->address);
    if (kind < 0 && asks_for(config, "verbs"))
        return error_wrap("cannot use transport verbs");
    self->card.rdma = kind < 0 ? RDMA_NONE : (uint32_t)kind;
    return 0;
}

/* These return the name of the first such node, or NULL. */

static const char *on_another_host(const struct mesh_config *config, const struct member *members)
{
    for (int i = 1; i < config->node_count; i++)
        if (memcmp(members[i].card.host, members[0].card.host, DIGEST_BYTES) != 0)
            return config->nodes[i].name;
    return NULL;
}

static const char *with_rdma(const struct mesh_config *config, const struct member *members,
                             enum rdma_kind kind)
{
    for (int i = 0; i < config->node_count; i++)
        if (members[i].card.rdma == kind)
            return config->nodes[i].name;
    return NULL;
}

/* Fails unless RDMA can join all nodes. Soft-RoCE talks to RoCE, but neither to InfiniBand. */
static int check_fabric(const struct mesh_config *config, const struct member *members)
{
    const char *without = with_rdma(config, members, RDMA_NONE);
    if (without)
        return error_set(ENODEV, "node %s has no usable RDMA device on its address", without);
    const char *infiniband = with_rdma(config, members, RDMA_INFINIBAND);
    const char *ethernet = with_rdma(config, members, RDMA_ROCE);
    if (!ethernet)
        ethernet = with_rdma(config, members, RDMA_SOFT_ROCE);
    if (infiniband && ethernet)
        return error_set(ENODEV, "the address of node %s is on InfiniBand, and that of %s on RoCE",
                         infiniband, ethernet);
    return 0;
}

static void choose_best(const struct mesh_config *config, const struct member *members,
                        struct transport *transport)
{
    if (!on_another_host(config, members)) {
        transport->provider = &shm_provider;
    } else if (check_fabric(config, members) < 0) {
        transport->provider = &tcp_provider;
        snprintf(transport->slower, sizeof transport->slower,
                 "using TCP, which is slower than RDMA: %.200s", error_last()->message);
    } else {
        const char *soft = with_rdma(config, members, RDMA_SOFT_ROCE);
        transport->provider = &verbs_provider;
        if (soft)
            snprintf(transport->slower, sizeof transport->slower,
                     "using soft-RoCE, which is slower than RDMA hardware: node %s has none", soft);
    }
}

int transport_choose(const struct mesh_config *config, const struct member *members,
                     struct transport *transport)
{
    *transport = (struct transport){ .provider = named_provider(config) };
    if (!transport->provider) {
        choose_best(config, members, transport);
        return 0;
    }
    const char *elsewhere = on_another_host(config, members);
    if (transport->provider == &shm_provider && elsewhere)
        return error_set(ENODEV,
                         "cannot use transport shm: nodes %s and %s are on different hosts or "
                         "network namespaces; use verbs or tcp",
                         config->nodes[0].name, elsewhere);
    if (transport->provider == &verbs_provider && check_fabric(config, members) < 0)
        return error_wrap("cannot use transport verbs");
    return 0;
}
