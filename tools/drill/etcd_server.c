#include "tools/drill/etcd_server.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "engine/failover/etcd.h"
#include "tools/drill/network.h"
#include "tools/drill/programs.h"
#include "tools/drill/signals.h"

enum { URL_MAX = ADDRESS_TEXT_MAX + 16, PAUSE_US = 20000 };

#define PATIENCE (60 * NS_PER_SECOND)

int etcd_server_check(void)
{
    return program_run((char *[]){ "etcd", "--version", NULL }, "");
}

static int launch(struct etcd_server *server, char *url, const char *peer_address)
{
    char peer[URL_MAX], members[URL_MAX];
    snprintf(peer, sizeof peer, "http://%s", peer_address);
    snprintf(members, sizeof members, "drill=http://%s", peer_address);
    /* Elections this short allow leases of one second. */
    char *words[] = { "etcd",
                      "--name=drill",
                      "--data-dir=etcd",
                      "--heartbeat-interval=20",
                      "--election-timeout=200",
                      "--listen-client-urls",
                      url,
                      "--advertise-client-urls",
                      url,
                      "--listen-peer-urls",
                      peer,
                      "--initial-advertise-peer-urls",
                      peer,
                      "--initial-cluster",
                      members,
                      NULL };
    pid_t pid = program_start(words, server->log, server->log);
    TRY(pid);
    server->pid = pid;
    return 0;
}

static int await_service(const struct etcd_server *server, struct etcd *client)
{
    int64_t deadline = clock_now() + PATIENCE, length = NS_PER_SECOND, lease;
    while (etcd_grant(client, &length, &lease) < 0) {
        siginfo_t death = { 0 };
        waitid(P_PID, (id_t)server->pid, &death, WEXITED | WNOHANG | WNOWAIT);
        if (death.si_pid)
            return program_blame("etcd", server->log);
        if (clock_now() > deadline || signals_pending())
            return error_wrap("etcd has not started");
        usleep(PAUSE_US);
    }
    return 0;
}

int etcd_server_start(struct etcd_server *server, const char *host, const char *address)
{
    char url[URL_MAX], peer[ADDRESS_TEXT_MAX];
    snprintf(url, sizeof url, "http://%s", address);
    TRY(server->peer_port = network_reserve_port(host, peer));
    if ((server->log = open("etcd.log", O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) < 0)
        return error_errno("cannot create etcd.log");
    TRY(launch(server, url, peer));

    struct etcd_settings settings = { .urls = { url },
                                      .url_count = 1,
                                      .failover_after = NS_PER_SECOND };
    struct etcd *client = etcd_open(&settings);
    int result = client ? await_service(server, client) : error_code();
    etcd_close(client);
    return result;
}

void etcd_server_stop(struct etcd_server *server)
{
    if (server->pid && kill(server->pid, SIGKILL) == 0)
        waitpid(server->pid, NULL, 0);
    if (server->peer_port > 0)
        close(server->peer_port);
    if (server->log > 0)
        close(server->log);
}
