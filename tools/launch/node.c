#include "tools/launch/node.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "engine/runtime/cluster.h"
#include "tools/drill/signals.h"

enum { ADDRESS_RETRY_MS = 100 };

static struct weir_job *running;

static void on_stop_signal(int number)
{
    (void)number;
    weir_stop(running);
}

static bool address_is_taken(const char *address)
{
    struct listener *listener = listener_open(address);
    bool taken = !listener && error_code() == -EADDRINUSE;
    listener_close(listener);
    return taken;
}

/* If only the launcher's end saw the line drop, the old agent has yet to notice the silence. */
static void outlast_predecessor(const struct launched_node *node)
{
    int64_t deadline = clock_now() + node->patience;
    struct cluster cluster;
    cluster_open(&cluster);
    int self =
        cluster_read(&cluster, node->options.cluster) ?: cluster_find(&cluster, node->options.node);
    while (self >= 0 && clock_now() < deadline && !signals_pending() &&
           address_is_taken(cluster.nodes[self].address))
        poll(NULL, 0, ADDRESS_RETRY_MS);
    cluster_close(&cluster);
}

static int run_job(const struct launched_node *node)
{
    outlast_predecessor(node);
    if (signals_pending())
        return 0;
    running = weir_job_open(&node->sql);
    if (!running)
        return error_recode(EINVAL);
    struct sigaction action = { .sa_handler = on_stop_signal, .sa_flags = SA_RESTART };
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    signals_release();
    return weir_run(running, &node->options, &node->fate->report);
}

/* Its standard input and output were the line, which is the agent's alone. */
static _Noreturn void be_node(const struct launched_node *node, pid_t agent, int rows)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != agent)
        _exit(1);
    close(node->rows);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    bool detached = dup2(nothing, STDIN_FILENO) >= 0 && dup2(rows, STDOUT_FILENO) >= 0;
    if ((detached ? run_job(node) : error_errno("cannot redirect the node's output")) < 0)
        node->fate->error = *error_last();
    node->fate->has_returned = true;
    _exit(0);
}

int launched_node_start(struct launched_node *node)
{
    int rows[2], lifeline[2];
    node->fate =
        mmap(NULL, sizeof *node->fate, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (node->fate == MAP_FAILED || pipe2(rows, O_CLOEXEC) < 0 || pipe2(lifeline, O_CLOEXEC) < 0)
        return error_errno("cannot start the node");
    node->fate->report = REPORT_EMPTY;
    node->rows = rows[0];
    node->lifeline = lifeline[0];
    pid_t agent = getpid();
    node->pid = fork();
    if (node->pid == 0)
        be_node(node, agent, rows[1]);
    int result = node->pid < 0 ? error_errno("cannot start the node") : 0;
    close(rows[1]);
    close(lifeline[1]);
    return result;
}

void launched_node_bury(struct launched_node *node)
{
    waitpid(node->pid, &node->fate->wait_status, 0);
}
