#include "engine/runtime/member.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "engine/runtime/retries.h"
#include "recovery/folder.h"

/* How long a node that has published all its output waits for one that may not have. */
#define PATIENCE_AT_THE_END (10 * NS_PER_SECOND)

bool job_must_stop(const struct job *job)
{
    return poll(&(struct pollfd){ job->stop_fd, POLLIN, 0 }, 1, 0) > 0;
}

static int own_folder(struct path *path, const struct job *job, int self)
{
    return folder_of_node(path, job->state, job->cluster.nodes[self].name);
}

/* A folder from --nodes, or of format 1, is named by its node's number. */
int member_folder(struct path *path, const struct job *job, int self)
{
    struct path numbered;
    TRY(path_format(&numbered, "%s/node-%d", job->state, self));
    bool is_free = true;
    for (int node = 0; node < job->cluster.count; node++) {
        TRY(own_folder(path, job, node));
        is_free &= strcmp(path->text, numbered.text) != 0;
    }
    TRY(own_folder(path, job, self));
    if (is_free && path_exists(path->text) == 0 && path_exists(numbered.text) > 0)
        *path = numbered;
    return 0;
}

static void take_notice(void *context, const char *line)
{
    const struct membership *member = context;
    const struct job *job = member->job;
    if (job->cluster.count > 1)
        notice(&job->notices, "%s: %s", job->cluster.nodes[member->self].name, line);
    else
        notice(&job->notices, "%s", line);
}

/* A node's number changes with the list, so the folder takes its name. */
static int adopt_folder(struct path *folder, const struct job *job, int self)
{
    struct path found;
    TRY(member_folder(&found, job, self));
    TRY(own_folder(folder, job, self));
    if (strcmp(found.text, folder->text) == 0)
        return 0;
    if (folder_is_locked(found.text))
        return error_set(EBUSY, "%s is in use by another running job", found.text);
    if (rename(found.text, folder->text) < 0)
        return error_errno("cannot rename %s to %s", found.text, folder->text);
    return path_sync(job->state);
}

static int open_store(struct membership *member)
{
    const struct job *job = member->job;
    struct path folder;
    TRY(adopt_folder(&folder, job, member->self));
    member->store =
        store_open(&(struct store_config){ folder.text, job->keep_snapshots, member->notices });
    if (member->store)
        return 0;
    struct error cause = *error_last();
    if (cause.code != -EBADMSG || !job->replicas)
        return cause.code;
    return error_set(EBADMSG,
                     "%s; if the other nodes' folders are sound, remove %s and start "
                     "again, and it is rebuilt from their replicas",
                     cause.message, folder.text);
}

static bool is_leaving(const struct membership *member)
{
    return member->job->cluster.leavers & node_bit((uint64_t)member->self);
}

/*
 * Nodes that are leaving take part until a snapshot has been recorded without them. A node that
 * knows of one takes the later view, and so draws along those that do not.
 */
static void choose_lineup(struct membership *member)
{
    const struct cluster *cluster = &member->job->cluster;
    uint64_t all = nodes_all((uint64_t)cluster->count) & ~cluster->standbys;
    struct roster roster;
    lineup_make(&member->lineup, cluster, all & ~cluster->leavers, 1, member->self);
    lineup_roster(&member->lineup, 0, &roster);
    if (!cluster->leavers || !member->store || member->is_passed_over)
        return;
    const struct snapshot *newest = history_newest(&store_contents(member->store)->history);
    if (newest->record.roster != roster_hash(&roster) || is_leaving(member))
        lineup_make(&member->lineup, cluster, all, 0, member->self);
}

static int leave(struct membership *member)
{
    struct store *store = member->store;
    member->outcome->has_left = true;
    if (!member->is_handed_over) {
        notice(&member->notices, "the other nodes do not need this one, which is leaving");
        return 0;
    }
    member->store = NULL;
    TRY(store_remove(store));
    notice(&member->notices, "has handed its state over, and leaves");
    return 0;
}

static int run_incarnations(struct membership *member)
{
    for (struct retries retries = { 0 };;) {
        uint64_t restored = member->outcome->last_incarnation;
        int64_t deadline = member->has_ended ? clock_now() + PATIENCE_AT_THE_END : NEVER;
        choose_lineup(member);
        if (member->lineup.self < 0)
            return leave(member);
        int result = incarnation_run(member, deadline);
        if (is_leaving(member) && member->is_handed_over)
            return leave(member);
        if (result == 0 && member->outcome->last.ending == ENDING_HANDED_OVER) {
            continue;
        }
        if (result == -ERROR_LATER_VIEW && member->lineup.view == 0) {
            member->is_passed_over = true;
            continue;
        }
        if (result == -ECANCELED || (result == -ETIMEDOUT && member->has_ended))
            return 0;
        if (result != -ECONNRESET)
            return result;
        if (member->outcome->last_incarnation == restored)
            continue; /* it left while the nodes were joining */
        if (!member->store)
            return error_wrap("without --state the job cannot go on");
        if (member->has_ended && member->outcome->last.ending == ENDING_STOPPED)
            return 0;
        if (retries_exhausted(&retries, member->outcome)) {
            error_prefix("the job failed %d times at snapshot %" PRIu64
                         " with no progress, and gives up",
                         retries.count, member->outcome->last.id.number);
            return error_recode(ECHILD);
        }
        notice(&member->notices, "%s; rolling back to the last snapshot", error_last()->message);
    }
}

int member_run(const struct job *job, int self, struct listener *listener, struct outcome *outcome)
{
    struct membership member = {
        .job = job, .self = self, .listener = listener, .outcome = outcome
    };
    member.notices = (struct notices){ take_notice, &member };
    TRY(waker_open(&member.waker));
    int result = job->state ? open_store(&member) : 0;
    if (result == 0)
        result = run_incarnations(&member);
    store_close(member.store);
    waker_close(&member.waker);
    return result;
}
