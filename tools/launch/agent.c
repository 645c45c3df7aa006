/*
 * The main thread relays the node's rows, and waits for as long as their reader does. So orders
 * have a thread of their own. Whichever finds the launcher gone ends the process, and the node is
 * killed, not stopped: a stop would end the whole job, when only this line may have dropped.
 */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "tools/drill/signals.h"
#include "tools/launch/node.h"
#include "tools/launch/parcel.h"

enum { ROWS_BYTES_MAX = 64 << 10 };

struct agent {
    int64_t timeout;
    int signals;
    struct parcel parcel;
    struct message order;
    struct launched_node node;
    pthread_mutex_t lock; /* of `is_buried`, so that no signal goes to an id that is free again */
    bool is_buried;
    atomic_bool reader_gone;
    _Atomic int64_t kill_at;
};

static void signal_node(struct agent *agent, int number)
{
    pthread_mutex_lock(&agent->lock);
    if (!agent->is_buried && agent->node.pid > 0)
        kill(agent->node.pid, number);
    pthread_mutex_unlock(&agent->lock);
}

static void bury_node(struct agent *agent)
{
    pthread_mutex_lock(&agent->lock);
    if (!agent->is_buried && agent->node.pid > 0)
        launched_node_bury(&agent->node);
    agent->is_buried = true;
    pthread_mutex_unlock(&agent->lock);
}

static _Noreturn void leave(struct agent *agent, int status)
{
    signal_node(agent, SIGKILL);
    bury_node(agent);
    _exit(status);
}

static void tell(struct agent *agent, enum word word, int64_t value, const void *bytes,
                 size_t length)
{
    if (word_send(STDOUT_FILENO, word, value, bytes, length) < 0)
        leave(agent, 1);
}

/* A stop signal to the agent, as when its host shuts down, is meant for the node. */
static enum word next_order(struct agent *agent)
{
    for (;;) {
        struct pollfd waits[] = { { STDIN_FILENO, POLLIN, 0 }, { agent->signals, POLLIN, 0 } };
        int ready = poll(waits, COUNT_OF(waits), (int)(agent->timeout / NS_PER_MS));
        if (waits[0].revents && wire_receive(STDIN_FILENO, &agent->order) > 0)
            return word_of(&agent->order);
        if (ready == 0 || waits[0].revents || (waits[1].revents && !agent->node.pid))
            leave(agent, 1);
        if (waits[1].revents) {
            signal_node(agent, SIGTERM);
            agent->signals = -1;
        }
    }
}

static _Noreturn void *obey(void *context)
{
    struct agent *agent = context;
    for (;;) {
        enum word order = next_order(agent);
        if (order == WORD_READER_GONE)
            agent->reader_gone = true;
        if (order == WORD_STOP)
            signal_node(agent, SIGTERM);
        if (order == WORD_STOP && agent->order.value)
            agent->kill_at = clock_now() + agent->timeout;
    }
}

static int start_node(struct agent *agent)
{
    struct launched_node *node = &agent->node;
    struct start start;
    while (next_order(agent) == WORD_PARCEL)
        TRY(parcel_take(&agent->parcel, &agent->order));
    TRY(word_unpack(&agent->order, &start, sizeof start));
    TRY(parcel_unpack(&agent->parcel, &node->sql, &node->options));
    node->options.format = start.format;
    if (start.is_restart) {
        node->patience = 2 * agent->timeout;
        node->options.from_snapshot = 0; /* going back once is all that was asked */
    }
    TRY(launched_node_start(node));
    pthread_t thread;
    errno = pthread_create(&thread, NULL, obey, agent);
    return errno ? error_errno("cannot start a thread") : 0;
}

static void pass_rows_on(struct agent *agent)
{
    static char rows[ROWS_BYTES_MAX];
    ssize_t length = agent->reader_gone ? 0 : read(agent->node.rows, rows, sizeof rows);
    if (length > 0) {
        tell(agent, WORD_ROWS, 0, rows, (size_t)length);
        return;
    }
    close(agent->node.rows);
    agent->node.rows = -1;
}

/* Until the node has ended, and all that it printed is on its way. */
static void relay(struct agent *agent)
{
    for (;;) {
        struct pollfd waits[] = { { agent->node.lifeline, POLLIN, 0 },
                                  { agent->node.rows, POLLIN, 0 } };
        poll(waits, COUNT_OF(waits), (int)(agent->timeout / PULSES_PER_TIMEOUT / NS_PER_MS));
        if (waits[1].revents)
            pass_rows_on(agent);
        else if (waits[0].revents)
            return;
        else if (clock_now() > agent->kill_at)
            signal_node(agent, SIGKILL);
        else
            tell(agent, WORD_PULSE, 0, NULL, 0);
    }
}

_Noreturn void launch_agent(const struct launch_options *launch, const struct weir_sql *sql,
                            const struct weir_options *options)
{
    struct agent agent = { .signals = signals_hold(),
                           .node = { .sql = *sql, .options = *options },
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .kill_at = NEVER };
    agent.node.options.node = launch->agent;
    tell(&agent, WORD_HELLO, protocol_version(), WEIR_VERSION, strlen(WEIR_VERSION));
    if (agent.signals < 0 || protocol_timeout(launch, &agent.timeout) < 0 ||
        start_node(&agent) < 0) {
        struct fate refusal = { true, 0, *error_last(), REPORT_EMPTY };
        tell(&agent, WORD_FATE, 0, &refusal, sizeof refusal);
        leave(&agent, 0);
    }
    tell(&agent, WORD_STARTED, agent.node.pid, NULL, 0);
    relay(&agent);
    bury_node(&agent);
    tell(&agent, WORD_FATE, 0, agent.node.fate, sizeof *agent.node.fate);
    leave(&agent, 0);
}
