#include "tools/launch/team.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "base/clock.h"

/* A line that takes no order is shut, for its minder to find. */
static void order(const struct team *team, int node, enum word word)
{
    int fd = team->lines[node];
    if (fd >= 0 && word_send(fd, word, team->phase == PHASE_ENDING, NULL, 0) < 0)
        shutdown(fd, SHUT_WR);
}

static void order_all(const struct team *team, enum word word)
{
    for (int node = 0; node < team->cluster.count; node++)
        order(team, node, word);
}

void team_end(struct team *team, enum phase phase, int result)
{
    pthread_mutex_lock(&team->lock);
    if (result < 0 && !team->error.code)
        team->error = *error_last();
    if (phase > team->phase) {
        team->phase = phase;
        order_all(team, WORD_STOP);
        eventfd_write(team->ended_fd, 1);
    }
    pthread_mutex_unlock(&team->lock);
}

void team_set_line(struct team *team, int node, int fd)
{
    pthread_mutex_lock(&team->lock);
    team->lines[node] = fd;
    if (team->phase != PHASE_RUNNING)
        order(team, node, WORD_STOP);
    pthread_mutex_unlock(&team->lock);
}

bool team_has_lines(struct team *team)
{
    bool has_lines = false;
    pthread_mutex_lock(&team->lock);
    for (int node = 0; node < team->cluster.count; node++)
        has_lines |= team->lines[node] >= 0;
    pthread_mutex_unlock(&team->lock);
    return has_lines;
}

void team_tell_all(struct team *team, enum word word)
{
    pthread_mutex_lock(&team->lock);
    order_all(team, word);
    pthread_mutex_unlock(&team->lock);
}

/* Each node counts for the whole cluster, but only from when its own process began. */
static bool covers_more(const struct weir_report *one, const struct weir_report *other)
{
    if (one->rows_in != other->rows_in)
        return one->rows_in > other->rows_in;
    if (one->snapshots != other->snapshots)
        return one->snapshots > other->snapshots;
    return one->seconds > other->seconds;
}

void team_add_report(struct team *team, const struct weir_report *report)
{
    pthread_mutex_lock(&team->lock);
    struct weir_report before = team->report, *all = &team->report;
    if (covers_more(report, &before))
        *all = *report;
    all->finished = before.finished || report->finished;
    all->rows_bad = MAX(before.rows_bad, report->rows_bad);
    all->longest_pause_ms = MAX(before.longest_pause_ms, report->longest_pause_ms);
    pthread_mutex_unlock(&team->lock);
}

bool team_note_reach(struct team *team, int node, bool reached)
{
    pthread_mutex_lock(&team->lock);
    team->never_reached &= ~node_bit(node);
    team->never_reached |= reached ? 0 : node_bit(node);
    bool has_hope = team->never_reached != nodes_all(team->cluster.count);
    pthread_mutex_unlock(&team->lock);
    return has_hope;
}

bool team_runs_after(const struct team *team, int64_t pause)
{
    return poll(&(struct pollfd){ team->ended_fd, POLLIN, 0 }, 1, (int)(pause / NS_PER_MS)) <= 0;
}
