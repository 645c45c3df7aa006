#include "tools/doctor/links.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "tools/doctor/rdma.h"

/* A link stands out if the best has this many times its bandwidth. */
enum { SLOW_FACTOR = 4 };

static bool is_over(const struct measurement *m, const char *transport)
{
    return strcmp(m->transport, transport) == 0;
}

static const char *medium_of(const struct measurement *m, int a, int b)
{
    if (is_over(m, "shm"))
        return "shm, within one host";
    if (!is_over(m, "verbs"))
        return "TCP";
    if (m->kinds[a] == RDMA_SOFT_ROCE || m->kinds[b] == RDMA_SOFT_ROCE)
        return "soft-RoCE, not RDMA hardware";
    return rdma_kind_name(m->kinds[a]);
}

static double gigabits(int64_t bytes)
{
    return (double)bytes * 8 / 1e9;
}

static int64_t slower_way(const struct figures *figures)
{
    return MIN(figures->out, figures->back);
}

/* Such a link is neither fast nor slow because of the network. */
static bool is_within_host(const struct cluster *cluster, const struct measurement *m, int a, int b)
{
    const char *one = cluster->nodes[a].address, *other = cluster->nodes[b].address;
    return is_over(m, "shm") || strncmp(one, other, (size_t)(strrchr(one, ':') - one) + 1) == 0;
}

static void judge_link(struct findings *findings, const struct cluster *cluster,
                       const struct measurement *m, int a, int b, int64_t best)
{
    const struct figures *figures = &m->table.of[a][b];
    bool slow = !is_within_host(cluster, m, a, b) && slower_way(figures) < best / SLOW_FACTOR;
    bool late = figures->round_trip > cluster->silence_limit / 4;
    finding(findings, slow || late ? LEVEL_WARNING : LEVEL_OK, "link",
            "%s to %s %.3g Gb/s, back %.3g Gb/s, round trip %.1f us, over %s%s%s",
            cluster->nodes[a].name, cluster->nodes[b].name, gigabits(figures->out),
            gigabits(figures->back), (double)figures->round_trip / 1000, medium_of(m, a, b),
            slow ? "; far slower than the best link" : "",
            late ? "; too close to the heartbeat timeout" : "");
    if (slow)
        fix(findings, "%s  # on both hosts, for errors; also look at their load and cables",
            m->kinds[a] == RDMA_INFINIBAND ? "sudo perfquery" : "ip -s link");
    if (late)
        fix(findings, "# in the cluster file: heartbeat-timeout %" PRId64 "s",
            10 * figures->round_trip / NS_PER_SECOND + 1);
}

void judge_links(struct findings *findings, const struct cluster *cluster,
                 const struct measurement *measurement)
{
    int64_t best = 0;
    for (int a = 0; a < cluster->count; a++)
        for (int b = a + 1; b < cluster->count; b++)
            if (!is_within_host(cluster, measurement, a, b))
                best = MAX(best, slower_way(&measurement->table.of[a][b]));
    for (int a = 0; a < cluster->count; a++)
        for (int b = a + 1; b < cluster->count; b++)
            judge_link(findings, cluster, measurement, a, b, best);
}

static void say(void *context, const char *line)
{
    fprintf(stderr, "weir: %s: %s\n", (const char *)context, line);
}

static void explain_absence(struct findings *findings, const struct request *request)
{
    if (!request->agent)
        fix(findings, "weir doctor --cluster %s --node NAME  # there too, within --wait %s",
            quoted(request->cluster).text, request->wait_text);
    fix(findings, "sudo nft list ruleset  # the nodes' TCP ports must be open to each other");
}

static void explain_failure(struct findings *findings, const struct request *request, int code,
                            bool joined)
{
    const char *why = error_last()->message;
    if (code == -ECANCELED) {
        finding(findings, LEVEL_WARNING, "links", "another node gave up, so this one %s", why);
        fix(findings, "# see that node's findings");
        return;
    }
    finding(findings, LEVEL_PROBLEM, "links", "%s", why);
    if (code == -ENOMEM)
        fix(findings, "ulimit -l unlimited");
    else if (code == -ENODEV)
        fix(findings, "weir doctor --transport tcp ...  # or see the rdma findings of each node");
    else if (code == -EHOSTUNREACH)
        fix(findings, "# add that host to /etc/hosts, or put its IP address in the cluster file");
    else if (joined)
        fix(findings, "sudo dmesg | tail  # on both hosts; RoCE also needs UDP port 4791 open, and "
                      "the same MTU all the way");
    else if (code == -ETIMEDOUT || code == -ECONNRESET)
        explain_absence(findings, request);
    else
        fix(findings,
            "weir --version; sha256sum %s  # these, the secret and --transport must be the same on "
            "all hosts, and no job running",
            quoted(request->cluster).text);
}

static int join(const struct mesh_config *config, struct mesh **mesh)
{
    int result;
    while ((result = mesh_join(config, mesh)) == -ECONNRESET && clock_now() < config->deadline)
        continue;
    return result;
}

static int measure(const struct mesh_config *config, struct measurement *measurement)
{
    struct mesh *mesh;
    TRY(join(config, &mesh));
    measurement->transport = mesh_transport(mesh);
    for (int node = 0; node < config->node_count; node++)
        measurement->kinds[node] = *(const uint8_t *)mesh_greeting(mesh, node);
    int result = probe_links(mesh, config, &measurement->table);
    struct error error = *error_last();
    mesh_close(mesh);
    if (result < 0)
        error_raise(&error);
    return result;
}

static void meet(struct findings *findings, const struct request *request,
                 const struct cluster *cluster, const struct mesh_config *config)
{
    struct measurement measurement = { 0 };
    int result = waker_open(config->waker);
    if (result >= 0)
        result = measure(config, &measurement);
    waker_close(config->waker);
    if (result < 0)
        explain_failure(findings, request, result, measurement.transport);
    /* Every node has all the figures, and whoever started them wants them once, at the end. */
    else if (!request->agent || config->self == cluster->count - 1)
        judge_links(findings, cluster, &measurement);
}

void check_links(struct findings *findings, const struct request *request,
                 const struct cluster *cluster, int self, enum rdma_kind kind)
{
    const struct mesh_node *node = &cluster->nodes[self];
    struct waker waker;
    struct mesh_config config = {
        .nodes = cluster->nodes,
        .node_count = cluster->count,
        .self = self,
        .listener = listener_open(node->address),
        .transport = request->transport,
        .secret = cluster->secret.data,
        .secret_length = cluster->secret.length,
        .job = "weir doctor 1",
        .greeting = { (uint8_t)kind },
        .silence_limit = cluster->silence_limit,
        .deadline = clock_now() + request->wait,
        .cancel_fd = request->agent ? STDIN_FILENO : -1,
        .waker = &waker,
        .notices = { say, (void *)node->name },
    };
    if (config.listener) {
        meet(findings, request, cluster, &config);
        listener_close(config.listener);
        return;
    }
    finding(findings, LEVEL_PROBLEM, "links", "%s", error_last()->message);
    fix(findings,
        "sudo ss -ltnp sport = :%ld  # stop what has it, or choose a free port above 1023",
        strtol(strrchr(node->address, ':') + 1, NULL, 10));
}
