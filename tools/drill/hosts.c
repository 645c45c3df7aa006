#include "tools/drill/hosts.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/files.h"
#include "engine/runtime/cluster.h"
#include "tools/drill/agent.h"
#include "tools/drill/wire.h"

/* Short, since a freeze lasts this long. A busy host may cause a rollback, which does no harm. */
#define LOCAL_HEARTBEAT_TIMEOUT (400 * NS_PER_MS)

static int copy_cluster(struct hosts *hosts, const struct cluster *cluster)
{
    hosts->count = cluster->count;
    hosts->heartbeat_timeout = cluster->silence_limit;
    for (int i = 0; i < cluster->count; i++) {
        const char *address = cluster->nodes[i].address;
        hosts->addresses[i] =
            arena_copy(&hosts->arena, address, (size_t)(strrchr(address, ':') - address));
        if (!hosts->addresses[i])
            return error_code();
    }
    return 0;
}

int hosts_open(struct hosts *hosts, const struct options *options)
{
    *hosts = (struct hosts){ .count = MAX(options->run.nodes, 1),
                             .heartbeat_timeout = LOCAL_HEARTBEAT_TIMEOUT };
    for (int i = 0; i < hosts->count; i++)
        hosts->addresses[i] = "127.0.0.1";
    if (!options->run.cluster)
        return 0;
    hosts->launcher = options->launcher ?: "ssh";
    struct cluster cluster;
    cluster_open(&cluster);
    int result = cluster_read(&cluster, options->run.cluster) ?: copy_cluster(hosts, &cluster);
    cluster_close(&cluster);
    return result;
}

void hosts_close(struct hosts *hosts)
{
    arena_free(&hosts->arena);
}

/* In a session of its own, Ctrl-C does not cut the line before the agent has cleaned up. */
static int spawn(struct line *line, char **words, int its_end)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, its_end, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, its_end, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawn(&line->pid, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure ? error_errno("cannot start %s", words[0]) : 0;
}

/* As ssh is run: LAUNCHER HOST COMMAND, where the command is one word for a shell over there. */
static int launch(struct line *line, const char *launcher, const char *address, const char *program,
                  int its_end)
{
    struct buffer script = { 0 }, command = { 0 };
    struct path host;
    address += address[0] == '[';
    TRY(path_format(&host, "%.*s", (int)strcspn(address, "]"), address));
    buffer_printf(&script, "exec %s \"$@\"", launcher);
    shell_quote(&command, program);
    buffer_puts(&command, " drill " AGENT_OPTION);
    char *words[] = { "/bin/sh", "-c",      (char *)buffer_text(&script),
                      "sh",      host.text, (char *)buffer_text(&command),
                      NULL };
    int result = buffer_check(&script) ?: buffer_check(&command) ?: spawn(line, words, its_end);
    buffer_free(&script);
    buffer_free(&command);
    return result;
}

int line_open(struct line *line, const struct hosts *hosts, int node, int64_t timeout)
{
    struct path program = { 0 };
    int ends[2];
    if (readlink("/proc/self/exe", program.text, sizeof program.text - 1) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno("cannot start an agent");
    struct timeval limit = { timeout / NS_PER_SECOND, timeout % NS_PER_SECOND / 1000 };
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);

    char *words[] = { program.text, "drill", AGENT_OPTION, NULL };
    int result = hosts->launcher
                     ? launch(line, hosts->launcher, hosts->addresses[node], program.text, ends[1])
                     : spawn(line, words, ends[1]);
    close(ends[1]);
    line->fd = ends[0];
    if (result < 0) {
        close(ends[0]);
        line->pid = 0;
    }
    return result;
}

void line_close(struct line *line)
{
    struct message unwanted = { 0 };
    if (!line->pid)
        return;
    shutdown(line->fd, SHUT_WR);
    while (wire_receive(line->fd, &unwanted) > 0)
        continue;
    buffer_free(&unwanted.bytes);
    close(line->fd);
    kill(-line->pid, SIGTERM); /* a launcher may outlast its command */
    waitpid(line->pid, NULL, 0);
    line->pid = 0;
}
