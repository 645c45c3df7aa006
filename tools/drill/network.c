#include "tools/drill/network.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "tools/drill/namespaces.h"
#include "tools/drill/programs.h"
#include "tools/drill/scratch.h"

static PRINTF_LIKE(1, 2) int ip(const char *format, ...)
{
    char commands[512];
    va_list args;
    va_start(args, format);
    vsnprintf(commands, sizeof commands, format, args);
    va_end(args);
    return program_run((char *[]){ "ip", "-batch", "-", NULL }, commands);
}

int network_open(void)
{
    TRY(namespace_make(CLONE_NEWNET));
    TRY(scratch_write("/proc/sys/net/ipv4/ip_forward", "1"));
    /* The host's filter is inherited, and would make a cut in one direction cut the other too. */
    TRY(scratch_write("/proc/sys/net/ipv4/conf/all/rp_filter", "0"));
    TRY(scratch_write("/proc/sys/net/ipv4/conf/default/rp_filter", "0"));
    /* The rule for the router's own address moves behind the cuts, so that they reach etcd too. */
    return ip("link set lo up\n"
              "address add " NETWORK_ROUTER " dev lo\n"
              "rule add pref 100 lookup local\n"
              "rule delete pref 0\n");
}

static int try_out(void)
{
    TRY(network_open());
    TRY(ip("link add name here type veth peer name there\n"));
    return network_cut(&(struct cut){ 0, 1 });
}

int network_check(void)
{
    return program_scout(try_out);
}

int network_join(int node, pid_t router)
{
    TRY(namespace_join_users(router));
    TRY(namespace_make(CLONE_NEWNET));
    return ip("link add name cable type veth peer name node%d netns %d\n"
              "address add " NETWORK_NODE " dev cable\n"
              "link set lo up\n"
              "link set cable up\n"
              "route add default via " NETWORK_ROUTER " dev cable onlink\n",
              node, router, node);
}

int network_plug(int node)
{
    return ip("link set node%d up\nroute add " NETWORK_NODE " dev node%d\n", node, node, node);
}

/* A black hole drops a packet and tells nobody, as a broken cable does. */
static int change_rule(const char *verb, const struct cut *cut)
{
    char from[32] = "all", to[32] = "all";
    if (cut->from != CUT_ANYONE)
        snprintf(from, sizeof from, NETWORK_NODE, cut->from);
    if (cut->to != CUT_ANYONE)
        snprintf(to, sizeof to, NETWORK_NODE, cut->to);
    return ip("rule %s pref 10 from %s to %s blackhole\n", verb, from, to);
}

int network_cut(const struct cut *cut)
{
    return change_rule("add", cut);
}

int network_heal(const struct cut *cut)
{
    return change_rule("delete", cut);
}

int network_reserve_port(const char *host, char reserved[ADDRESS_TEXT_MAX])
{
    struct path any_port;
    struct address address;
    TRY(path_format(&any_port, "%s:0", host));
    TRY(address_resolve(any_port.text, &address));
    socklen_t length = address_length(&address);
    int on = 1, fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd, &address.any, length) == 0 && getsockname(fd, &address.any, &length) == 0) {
        address_text(&address, reserved);
        return fd;
    }
    int result = error_errno("cannot take a port on %s", host);
    if (fd >= 0)
        close(fd);
    return result;
}
