#include "tools/drill/run.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "tools/drill/signals.h"

/* A node that was lost in the job's last moments waits for the others, though they have finished.
 */
#define STRAGGLER_PATIENCE NS_PER_SECOND

void run_log(const struct run *run, const char *format, ...)
{
    if (!run->timeline)
        return;
    va_list args;
    va_start(args, format);
    fprintf(run->timeline, "%8.3f  ", (double)(clock_now() - run->started_at) / NS_PER_SECOND);
    vfprintf(run->timeline, format, args);
    fputc('\n', run->timeline);
    va_end(args);
}

int run_count(const struct run *run, enum life life)
{
    int count = 0;
    for (int i = 0; i < run->count; i++)
        count += run->nodes[i].life == life;
    return count;
}

void run_watch(struct run *run)
{
    run->first_row_at = run->commit_at = 0;
    for (int i = 0; i < run->count; i++)
        run->nodes[i].restored = false;
}

static int blame_agent(const struct run *run, int node)
{
    return error_wrap("the agent of node-%d on %s", node, run->setup->hosts.addresses[node]);
}

int run_tell(struct run *run, int node, enum message_kind kind, int64_t value, const void *bytes,
             size_t length)
{
    int result = wire_send(run->nodes[node].line.fd, kind, value, bytes, length);
    return result < 0 ? blame_agent(run, node) : 0;
}

int run_start(struct run *run, int node)
{
    run->nodes[node].life = NODE_UP;
    run->nodes[node].trapped = false;
    run->nodes[node].error.code = 0;
    run->news_at = clock_now();
    return run_tell(run, node, ORDER_START, 0, &run->rate, sizeof run->rate);
}

/* Taking in news. */

static void on_point(struct run *run, int node, enum fault_point point)
{
    struct member *member = &run->nodes[node];
    member->restored |= point == FAULT_RESTORED;
    if (point == FAULT_FIRST_ROW && member->restored && !run->first_row_at)
        run->first_row_at = run->news_at;
    /* It is the leader's record that commits a snapshot. */
    if (node == 0 && point == FAULT_RESTORED)
        run->commits = 0;
    if (node != 0 || point != FAULT_COMMITTED)
        return;
    run->commits++;
    run->progress_at = run->news_at;
    if (member->restored && !run->commit_at)
        run->commit_at = run->news_at;
}

static void on_notice(struct run *run, const char *line)
{
    bool is_rollback = strstr(line, "rolling back"),
         is_heal = strstr(line, "turning to the replicas");
    run->rollbacks += is_rollback;
    run->heals += is_heal;
    if (is_rollback || is_heal || strstr(line, "resuming from") || strstr(line, "degraded") ||
        strstr(line, "are rebuilt"))
        run_log(run, "  %s", line);
}

static int on_error(const struct run *run, int node)
{
    const struct error *error = &run->nodes[node].error;
    const char *excuse = run->excuse.text;
    if (*excuse && strstr(error->message, excuse))
        return 0;
    error_raise(error);
    if (*excuse)
        return error_wrap("node-%d stopped, and did not name %s", node, excuse);
    return error_wrap("node-%d stopped", node);
}

static int on_exit_of(struct run *run, int node, int status)
{
    struct member *member = &run->nodes[node];
    member->life = status == 0 ? NODE_FINISHED : NODE_DOWN;
    if (member->error.code)
        return on_error(run, node);
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    if (status == 0 || (killed && (member->doomed || member->trapped)))
        return 0;
    if (WIFSIGNALED(status))
        return error_set(ECHILD, "node-%d died (%s)", node, strsignal(WTERMSIG(status)));
    return error_set(ECHILD, "node-%d ended with status %d", node, WEXITSTATUS(status));
}

static int on_news(struct run *run, int node, struct message *news)
{
    switch (news->kind) {
    case NEWS_REPLY:
        run->replied = true;
        run->progress_at = run->news_at;
        return 0;
    case NEWS_REFUSAL:
        wire_raise(news);
        return blame_agent(run, node);
    case NEWS_POINT:
        on_point(run, node, (enum fault_point)news->value);
        return 0;
    case NEWS_TRAPPED:
        run->nodes[node].trapped = true;
        run->nodes[node].trapped_at = (enum fault_point)news->value;
        return 0;
    case NEWS_NOTICE:
        on_notice(run, buffer_text(&news->bytes));
        return 0;
    case NEWS_ROWS:
        run->rows_in = MAX(run->rows_in, news->value);
        snprintf(run->transport, sizeof run->transport, "%s", buffer_text(&news->bytes));
        return 0;
    case NEWS_ERROR:
        wire_raise(news);
        run->nodes[node].error = *error_last();
        return 0;
    case NEWS_EXIT:
        return on_exit_of(run, node, (int)news->value);
    default:
        error_record(EPROTO, "it sent an unknown message");
        return blame_agent(run, node);
    }
}

static int take_news(struct run *run, int node)
{
    int got = wire_receive(run->nodes[node].line.fd, &run->message);
    if (got == 0)
        error_record(EPIPE, "it has ended, or could not be started");
    if (got <= 0)
        return blame_agent(run, node);
    run->news_at = clock_now();
    return on_news(run, node, &run->message);
}

/* Waiting. */

static int check_time(const struct run *run)
{
    int64_t now = clock_now(), timeout = run->setup->options.timeout;
    if (signals_pending())
        return error_set(ECANCELED, "interrupted");
    if (now - run->progress_at > timeout)
        return error_set(ETIMEDOUT, "it hangs: nothing was committed for %g s",
                         (double)timeout / NS_PER_SECOND);
    if (run->time_limit && now - run->started_at > run->time_limit)
        return error_set(ETIMEDOUT, "it hangs: it has not finished in %.0f s",
                         (double)run->time_limit / NS_PER_SECOND);
    return 0;
}

static int hear(struct run *run, int64_t until)
{
    enum { LONGEST_MS = 100 }; /* between two looks at the time */
    struct pollfd waits[MESH_NODES_MAX + 1] = { 0 };
    for (int i = 0; i < run->count; i++)
        waits[i] = (struct pollfd){ run->nodes[i].line.fd, POLLIN, 0 };
    waits[run->count] = (struct pollfd){ run->setup->signals, POLLIN, 0 };
    int64_t left = MIN(until - clock_now(), LONGEST_MS * NS_PER_MS);
    struct timespec limit = { .tv_nsec = MAX(left, 0) };
    if (ppoll(waits, (nfds_t)run->count + 1, &limit, NULL) < 0 && errno != EINTR)
        return error_errno("cannot wait for the agents");
    for (int i = 0; i < run->count; i++)
        if (waits[i].revents)
            return take_news(run, i) ?: check_time(run);
    return check_time(run);
}

int run_ask(struct run *run, int node, enum message_kind kind, int64_t value, const void *bytes,
            size_t length)
{
    TRY(run_tell(run, node, kind, value, bytes, length));
    for (run->replied = false; !run->replied;)
        TRY(hear(run, NEVER));
    return 0;
}

int run_wait(struct run *run, int64_t until)
{
    bool straggling = run_count(run, NODE_UP) && clock_now() - run->news_at > STRAGGLER_PATIENCE;
    for (int i = 0; i < run->count; i++) {
        const struct member *member = &run->nodes[i];
        if (member->life == NODE_DOWN ? !member->doomed
                                      : member->life == NODE_FINISHED && straggling)
            TRY(run_start(run, i));
    }
    return hear(run, until);
}

int run_finish(struct run *run)
{
    while (run_count(run, NODE_FINISHED) < run->count)
        TRY(run_wait(run, NEVER));
    return 0;
}

/* Opening and closing. */

static int set_up_agent(struct run *run, int node, const char *label)
{
    const struct setup *setup = run->setup;
    struct buffer settings = { 0 };
    wire_add_string(&settings, setup->folder.text);
    wire_add_string(&settings, setup->hosts.addresses[node]);
    buffer_printf(&settings, "%s-node-%d%c", label, node, '\0');
    wire_add_string(&settings, setup->job.data);
    for (int i = 0; i < setup->options.word_count; i++)
        wire_add_string(&settings, setup->options.words[i]);
    int result = buffer_check(&settings)
                     ?: run_ask(run, node, ORDER_SET_UP, node, settings.data, settings.length);
    buffer_free(&settings);
    TRY(result);
    struct member *member = &run->nodes[node];
    member->address = arena_printf(&run->arena, "%s", wire_string(&run->message.bytes, 0) ?: "");
    member->scratch = arena_printf(&run->arena, "%s", wire_string(&run->message.bytes, 1) ?: "");
    return member->address && member->scratch ? 0 : error_code();
}

static int send_cluster_file(struct run *run)
{
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return error_errno("cannot make a secret for the nodes");
    struct buffer text = { 0 };
    buffer_printf(&text, "%016" PRIx64 "%016" PRIx64 "%c", secret[0], secret[1], '\0');
    for (int i = 0; i < run->count; i++)
        buffer_printf(&text, "node node-%d %s\n", i, run->nodes[i].address);
    buffer_printf(&text, "heartbeat-timeout %" PRId64 "ms\n%c",
                  run->setup->hosts.heartbeat_timeout / NS_PER_MS, '\0');
    int result = buffer_check(&text);
    for (int i = 0; result == 0 && i < run->count; i++)
        result = run_tell(run, i, ORDER_CLUSTER, 0, text.data, text.length);
    buffer_free(&text);
    return result;
}

int run_open(struct run *run, const char *label)
{
    const struct setup *setup = run->setup;
    run->started_at = run->progress_at = clock_now();
    run->nodes = ARENA_NEW(&run->arena, struct member, setup->hosts.count);
    if (!run->nodes)
        return error_code();
    for (; run->count < setup->hosts.count; run->count++)
        TRY(line_open(&run->nodes[run->count].line, &setup->hosts, run->count,
                      setup->options.timeout));
    for (int i = 0; i < run->count; i++)
        TRY(set_up_agent(run, i, label));
    run->started_at = clock_now();
    return send_cluster_file(run);
}

void run_close(struct run *run, bool keep)
{
    struct error error = *error_last();
    for (int i = 0; i < run->count; i++) {
        const struct member *member = &run->nodes[i];
        run_tell(run, i, ORDER_END, keep, NULL, 0);
        if (keep && member->scratch && run->timeline)
            fprintf(run->timeline, "  kept: %s%s%s\n",
                    run->setup->hosts.launcher ? run->setup->hosts.addresses[i] : "",
                    run->setup->hosts.launcher ? ":" : "", member->scratch);
    }
    for (int i = 0; i < run->count; i++)
        line_close(&run->nodes[i].line);
    buffer_free(&run->message.bytes);
    arena_free(&run->arena);
    error_raise(&error);
}
