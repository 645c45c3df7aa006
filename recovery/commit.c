#include "recovery/commit.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"

enum { LEADER = 0 };

enum message_kind {
    /* To the leader. */
    SAY_WILLING,
    SAY_READY,
    SAY_DRAINED,
    SAY_STOP,
    SAY_PREPARED,
    SAY_PUBLISHED,
    /* From the leader. */
    SAY_SETTLE,
    SAY_RUN,
    SAY_CUT,
    SAY_COMMIT,
    SAY_END,
    /* From any node to all others. */
    SAY_FAILED,
};

struct message {
    uint64_t kind;
    uint64_t value; /* WILLING: the hash of the inputs; FAILED: the errno */
    struct commit_record record;
    char text[768]; /* FAILED only; not sent otherwise */
};
_Static_assert(sizeof(struct message) <= MESH_MESSAGE_MAX, "a message fits a control slot");

static int say(struct commit *commit, int to, const struct message *message)
{
    size_t length = offsetof(struct message, text) + strlen(message->text);
    return mesh_send(commit->mesh, to, message, length);
}

static int tell_leader(struct commit *commit, enum message_kind kind, uint64_t value)
{
    return say(commit, LEADER, &(struct message){ kind, value, commit->record, "" });
}

static int tell_all(struct commit *commit, enum message_kind kind)
{
    for (int node = 0; node < commit->node_count; node++)
        TRY(say(commit, node, &(struct message){ kind, 0, commit->leader.record, "" }));
    return 0;
}

struct commit_greeting commit_greeting(const struct store *store)
{
    if (!store)
        return (struct commit_greeting){ 0 };
    const struct catalog_contents *contents = store_contents(store);
    return (struct commit_greeting){ history_newest(&contents->history)->record,
                                     .folder_id = contents->folder_id };
}

/*
 * No node can be two snapshots behind. Its own store would say so too, but the user may hear only
 * this node's error, and that must not point to a sound folder.
 */
static int check_others(const struct commit *commit, const struct commit_greeting *greetings,
                        uint64_t number)
{
    for (int node = 0; node < commit->node_count; node++)
        if (node != commit->self && greetings[node].newest.id.number + 1 < number)
            return error_set(EBADMSG,
                             "node %d lacks its part of snapshot %lu, which is committed; put "
                             "back that node's state folder",
                             node, number);
    return 0;
}

/* A node that is started again with its old command line must not take the others back. */
static int agree_on_start(const struct commit *commit, const struct commit_greeting *greetings,
                          uint64_t *back_to)
{
    bool differ = false, has_run = false;
    for (int node = 0; node < commit->node_count; node++) {
        differ |= greetings[node].back_to != greetings->back_to;
        has_run |= greetings[node].has_run != 0;
    }
    *back_to = has_run ? 0 : greetings->back_to;
    if (differ && !has_run)
        return error_set(EINVAL, "give every node the same --from-snapshot, or none");
    return 0;
}

int commit_choose(struct commit *commit, const struct commit_greeting *greetings)
{
    *commit = (struct commit){ commit->mesh, commit->store,    commit->node_count,
                               commit->self, commit->interval, .job = commit->job };
    struct choice choice = { .incarnation = mesh_incarnation(commit->mesh) };
    for (int node = 0; node < commit->node_count; node++) {
        if ((greetings[node].folder_id != 0) != (commit->store != NULL))
            return error_set(
                EINVAL,
                "only some nodes have a state folder; give --state to all of them or to none");
        choice_hear(&choice, &greetings[node].newest, greetings[node].folder_id);
    }
    if (!commit->store)
        return 0;
    TRY(agree_on_start(commit, greetings, &choice.back_to));
    TRY(check_others(commit, greetings, choice.newest.id.number));
    TRY(store_choose(commit->store, &choice, &commit->newest));
    if (commit->newest.id.number != choice.newest.id.number)
        commit->gone_back_from = choice.newest.id.number;
    if (commit->newest.job != commit->job) /* an edited job may have more to do */
        commit->newest.ending = ENDING_NONE;
    return 0;
}

/* The leader's side. */

static bool all_answered(struct commit *commit)
{
    commit->leader.answers = (commit->leader.answers + 1) % commit->node_count;
    return commit->leader.answers == 0;
}

static int64_t next_cut(const struct commit *commit)
{
    return commit->interval == NEVER ? NEVER : clock_now() + commit->interval;
}

static int on_willing(struct commit *commit, uint64_t inputs)
{
    if (commit->leader.answers > 0 && inputs != commit->leader.inputs)
        return error_set(EINVAL, "the nodes see different input files; every node must see the "
                                 "same files under the same paths");
    commit->leader.inputs = inputs;
    return all_answered(commit) ? tell_all(commit, SAY_SETTLE) : 0;
}

static int on_ready(struct commit *commit)
{
    if (!all_answered(commit))
        return 0;
    if (commit->newest.ending == ENDING_FINISHED)
        return tell_all(commit, SAY_END);
    commit->leader.idle = true;
    commit->leader.next_cut = next_cut(commit);
    return tell_all(commit, SAY_RUN);
}

static int cut_if_due(struct commit *commit)
{
    enum ending ending = commit->leader.drained == commit->node_count ? ENDING_FINISHED
                         : commit->leader.stopping                    ? ENDING_STOPPED
                                                                      : ENDING_NONE;
    if (!commit->leader.idle || (ending == ENDING_NONE && clock_now() < commit->leader.next_cut))
        return 0;
    commit->leader.idle = false;
    commit->leader.next_cut = next_cut(commit);
    commit->leader.record = (struct commit_record){
        .id = { mesh_incarnation(commit->mesh), commit->newest.id.number + 1 },
        .ending = ending,
        .chosen_in = mesh_incarnation(commit->mesh),
        .job = commit->job,
        .time = clock_wall_ms(),
    };
    return tell_all(commit, SAY_CUT);
}

static int on_prepared(struct commit *commit, const struct commit_record *part)
{
    for (int i = 0; i < RECORD_TOTALS; i++)
        commit->leader.record.totals[i] += part->totals[i];
    if (!all_answered(commit))
        return 0;
    if (commit->store)
        TRY(store_commit(commit->store, &commit->leader.record));
    return tell_all(commit, SAY_COMMIT);
}

static int on_published(struct commit *commit)
{
    if (!all_answered(commit))
        return 0;
    if (commit->leader.record.ending != ENDING_NONE)
        return tell_all(commit, SAY_END);
    commit->leader.idle = true;
    return 0;
}

int64_t commit_deadline(const struct commit *commit)
{
    return commit->leader.idle ? commit->leader.next_cut : NEVER;
}

/* Every node's side. */

static int on_commit(struct commit *commit, const struct commit_record *record)
{
    if (commit->store && commit->self != LEADER)
        TRY(store_commit(commit->store, record));
    commit->newest = commit->record = *record;
    return ORDER_PUBLISH;
}

static int handle(struct commit *commit, const struct message *message)
{
    switch (message->kind) {
    case SAY_WILLING:
        return on_willing(commit, message->value);
    case SAY_READY:
        return on_ready(commit);
    case SAY_DRAINED:
        commit->leader.drained++;
        return ORDER_NONE;
    case SAY_STOP:
        commit->leader.stopping = true;
        return ORDER_NONE;
    case SAY_PREPARED:
        return on_prepared(commit, &message->record);
    case SAY_PUBLISHED:
        return on_published(commit);
    case SAY_SETTLE:
        return commit->store && store_settle(commit->store) < 0 ? error_code() : ORDER_SETTLE;
    case SAY_RUN:
        return ORDER_RUN;
    case SAY_CUT:
        commit->record = message->record;
        return ORDER_CUT;
    case SAY_COMMIT:
        return on_commit(commit, &message->record);
    case SAY_END:
        return ORDER_END;
    case SAY_FAILED:
        commit->failed_elsewhere = true;
        error_record((int)(message->value % 4096), "%s", message->text);
        return error_code();
    default:
        return error_set(EPROTO, "a node sent an unknown message");
    }
}

int commit_next(struct commit *commit)
{
    for (;;) {
        struct mesh_message received;
        struct message message = { 0 };
        TRY(cut_if_due(commit));
        int result = mesh_receive(commit->mesh, &received);
        if (result <= 0)
            return result;
        memcpy(&message, received.bytes, MIN(received.length, sizeof message - 1));
        result = handle(commit, &message);
        if (result != ORDER_NONE)
            return result;
    }
}

int commit_willing(struct commit *commit, uint64_t inputs)
{
    return tell_leader(commit, SAY_WILLING, inputs);
}

int commit_ready(struct commit *commit)
{
    return tell_leader(commit, SAY_READY, 0);
}

int commit_prepared(struct commit *commit, const uint64_t totals[RECORD_TOTALS])
{
    memcpy(commit->record.totals, totals, sizeof commit->record.totals);
    return tell_leader(commit, SAY_PREPARED, 0);
}

int commit_published(struct commit *commit)
{
    return tell_leader(commit, SAY_PUBLISHED, 0);
}

int commit_drained(struct commit *commit)
{
    return tell_leader(commit, SAY_DRAINED, 0);
}

int commit_stop(struct commit *commit)
{
    return tell_leader(commit, SAY_STOP, 0);
}

void commit_fail(struct commit *commit, const struct error *error)
{
    struct message message = { .kind = SAY_FAILED, .value = (uint64_t)-error->code };
    snprintf(message.text, sizeof message.text, "%.*s", (int)sizeof message.text - 1,
             error->message);
    for (int node = 0; node < commit->node_count; node++)
        if (node != commit->self)
            say(commit, node, &message); /* if this fails, they see the node go instead */
}
