#include "tools/launch/minder.h"

#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include "engine/runtime/retries.h"

#define FIRST_PAUSE (100 * NS_PER_MS)

/* What a minder does next, unless it fails the job. */
enum { DONE, AGAIN };

static const char *name_of(const struct minder *minder)
{
    return minder->visit.team->cluster.nodes[minder->visit.node].name;
}

static bool is_among(const struct minder *minder, uint64_t nodes)
{
    return nodes & node_bit(minder->visit.node);
}

/* With etcd, a node that is stopped while it is no working member leaves by itself. */
static bool ends_job(const struct minder *minder, const struct weir_report *report)
{
    struct team *team = minder->visit.team;
    if (team->options->dry_run || is_among(minder, team->cluster.leavers))
        return false;
    return !team->cluster.etcd.url_count || report->finished || !team_has_lines(team);
}

static int after_return(struct minder *minder)
{
    const struct fate *fate = &minder->visit.fate;
    minder->is_away = false;
    if (!is_among(minder, minder->visit.team->cluster.leavers))
        team_add_report(minder->visit.team, &fate->report);
    if (fate->error.code)
        return error_raise(&fate->error);
    if (ends_job(minder, &fate->report))
        team_end(minder->visit.team, PHASE_ENDING, 0);
    return DONE;
}

/* The latest error says what has happened. */
static int try_again(struct minder *minder, int count, bool is_bounded, int64_t pause)
{
    struct team *team = minder->visit.team;
    if (!team_runs_after(team, 0))
        return DONE;
    if (minder->visit.was_started && !team->options->state)
        return error_wrap("without --state the job cannot go on");
    if (is_bounded && count >= RETRIES_MAX)
        return error_wrap("giving up after %d failures in a row", count);
    notice(&team->relay.notices, "%s: %s; starting it again in %g s", name_of(minder),
           error_last()->message, (double)pause / NS_PER_SECOND);
    return team_runs_after(team, pause) ? AGAIN : DONE;
}

static int after_death(struct minder *minder)
{
    int status = minder->visit.fate.wait_status;
    if (WIFEXITED(status))
        return error_set(ECHILD, "it ended with status %d", WEXITSTATUS(status));
    minder->lost_calls = 0;
    error_record(ECHILD, "it died (%s)", strsignal(WTERMSIG(status)));
    return try_again(minder, ++minder->deaths, true, FIRST_PAUSE);
}

/* Without etcd the job needs every host, and one that never answered is most likely misspelt. */
static int after_loss(struct minder *minder)
{
    struct team *team = minder->visit.team;
    bool is_needed = !team->cluster.etcd.url_count || team->options->dry_run;
    if (!minder->visit.was_started &&
        (is_needed || !team_note_reach(team, minder->visit.node, false)))
        return team_runs_after(team, 0) ? error_code() : DONE;
    int64_t pause = MIN(FIRST_PAUSE << MIN(minder->lost_calls, RETRIES_MAX), team->timeout);
    return try_again(minder, ++minder->lost_calls, is_needed, pause);
}

static int keep_once(struct minder *minder)
{
    struct team *team = minder->visit.team;
    int64_t start = clock_now();
    int result = visit_host(&minder->visit);
    minder->is_away = minder->visit.was_started;
    /* A call that is never answered lasts as long as the timeout. */
    if (clock_now() - start > team->timeout + RETRIES_FORGOTTEN_AFTER)
        minder->deaths = minder->lost_calls = 0;
    if (result == -ECANCELED)
        return DONE;
    if (result == -ECONNRESET)
        return after_loss(minder);
    TRY(result);
    return minder->visit.fate.has_returned ? after_return(minder) : after_death(minder);
}

/* A node that has heard of another's failure already names that one. */
static bool names_a_node(const struct cluster *cluster, const char *message)
{
    for (int i = 0; i < cluster->count; i++)
        if (relay_unprefixed(cluster->nodes[i].name, message) != message)
            return true;
    return false;
}

void *minder_run(void *context)
{
    struct minder *minder = context;
    struct team *team = minder->visit.team;
    int result;
    while ((result = keep_once(minder)) == AGAIN)
        continue;
    if (result < 0 && !names_a_node(&team->cluster, error_last()->message))
        error_prefix("%s", name_of(minder));
    if (result < 0)
        team_end(team, PHASE_ENDING, result);
    eventfd_write(minder->done_fd, 1);
    return NULL;
}
