#include "engine/runtime/member.h"

#include <inttypes.h>
#include <poll.h>

#include "base/clock.h"
#include "engine/runtime/retries.h"

/* How long a node that has published all its output waits for one that may not have. */
#define PATIENCE_AT_THE_END (10 * NS_PER_SECOND)

bool job_must_stop(const struct job *job)
{
    return poll(&(struct pollfd){ job->stop_fd, POLLIN, 0 }, 1, 0) > 0;
}

int member_folder(struct path *path, const char *state, int self)
{
    return path_format(path, "%s/node-%d", state, self);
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

static int open_store(struct membership *member)
{
    const struct job *job = member->job;
    TRY(member_folder(&member->folder, job->state, member->self));
    member->store = store_open(&(struct store_config){ member->folder.text, (uint32_t)member->self,
                                                       (uint32_t)job->cluster.count,
                                                       job->keep_snapshots, member->notices });
    return member->store ? 0 : error_code();
}

static int run_incarnations(struct membership *member)
{
    for (struct retries retries = { 0 };;) {
        uint64_t restored = member->outcome->last_incarnation;
        int64_t deadline = member->has_ended ? clock_now() + PATIENCE_AT_THE_END : NEVER;
        int result = incarnation_run(member, deadline);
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
