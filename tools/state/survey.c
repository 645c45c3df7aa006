#include "tools/state/survey.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "recovery/store.h"

static bool has_state(const struct surveyed_node *node)
{
    return node->view && !history_is_empty(&node->view->contents.history);
}

static bool of_one_run(const struct surveyed_node *a, const struct surveyed_node *b)
{
    return has_state(a) && has_state(b) && a->view->contents.members == b->view->contents.members;
}

/* A node of the run that most folders are from, so that the odd one is blamed; or NULL. */
static const struct surveyed_node *find_typical(const struct survey *survey)
{
    const struct surveyed_node *typical = NULL;
    for (size_t i = 0, most = 0; i < survey->count; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < survey->count; j++)
            alike += of_one_run(&survey->nodes[i], &survey->nodes[j]);
        if (alike > most) {
            typical = &survey->nodes[i];
            most = alike;
        }
    }
    return typical;
}

static void drop_leftovers(struct survey *survey)
{
    size_t left = 0;
    for (size_t i = 0; i < survey->count; i++) {
        struct surveyed_node *node = &survey->nodes[i];
        if (node->number >= survey->node_count && !node->fault.code && !has_state(node))
            view_close(node->view);
        else
            memmove(&survey->nodes[left++], node, sizeof *node);
    }
    survey->count = left;
}

static struct commit_record find_newest(const struct survey *survey,
                                        const struct surveyed_node *typical)
{
    struct commit_record newest = { 0 };
    for (const struct surveyed_node *node = survey->nodes; node < survey->nodes + survey->count;
         node++) {
        if (!of_one_run(node, typical))
            continue;
        const struct commit_record *record = &history_newest(&node->view->contents.history)->record;
        if (record_is_later(record, &newest))
            newest = *record;
    }
    return newest;
}

/* What all nodes must agree on. */
struct consensus {
    struct path witness; /* a folder that says so */
    uint64_t members;
    uint32_t node_count;
    struct commit_record newest;
};

static int check_membership(const struct surveyed_node *node, const struct consensus *consensus)
{
    const struct catalog_contents *contents = &node->view->contents;
    if (contents->members != consensus->members || contents->node_count != consensus->node_count)
        return error_set(EBADMSG, "%s and %s are not from the same run", node->folder.text,
                         consensus->witness.text);
    if (contents->node != node->number)
        return error_set(EBADMSG, "%s is the folder of node %u, under another's name",
                         node->folder.text, contents->node);
    return 0;
}

/*
 * A view may have been taken before a running job got to the newest snapshot. It has held all later
 * ones since, so a second look finds it.
 */
static int follow(struct surveyed_node *node, const struct consensus *consensus)
{
    const struct commit_record *newest = &consensus->newest;
    struct view *view = node->view;
    if (has_state(node))
        TRY(check_membership(node, consensus));
    if (view ? history_follow(&view->contents.history, newest) : !newest->id.number)
        return 0;
    if (view)
        TRY(view_refresh(view, node->folder.text));
    if (view && history_follow(&view->contents.history, newest))
        return 0;
    return error_set(EBADMSG, "%s lacks its part of snapshot %" PRIu64 ", which is committed",
                     node->folder.text, newest->id.number);
}

static void keep_common(struct history *whole, const struct history *own)
{
    for (size_t i = whole->count; i-- > 0;) {
        struct snapshot_id id = whole->kept[i].record.id;
        const struct snapshot *part = history_find(own, id.number);
        if (!part || !snapshot_same(part->record.id, id))
            history_forget(whole, i);
    }
}

static void add_up(struct survey *survey, const struct catalog_contents *contents)
{
    if (!survey->format)
        survey->whole = contents->history;
    keep_common(&survey->whole, &contents->history);
    survey->format = MAX(survey->format, contents->version);
    if (survey->away && contents->history.prepared_id.number > survey->whole.kept->record.id.number)
        survey->undecided = contents->history.prepared_id.number;
}

static void hold(struct survey *survey, uint64_t first, uint64_t last)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->nodes[i].view)
            view_hold(survey->nodes[i].view, first, last);
}

static void reconcile(struct survey *survey)
{
    struct consensus consensus = { 0 };
    const struct surveyed_node *typical = find_typical(survey);
    if (typical)
        consensus =
            (struct consensus){ typical->folder, typical->view->contents.members,
                                typical->view->contents.node_count, find_newest(survey, typical) };
    survey->node_count = consensus.node_count;
    drop_leftovers(survey);
    for (size_t i = 0; i < survey->count; i++)
        survey->here |= node_bit(survey->nodes[i].number);
    survey->away = nodes_all(survey->node_count) & ~survey->here;

    for (struct surveyed_node *node = survey->nodes; node < survey->nodes + survey->count; node++) {
        if (!node->fault.code && follow(node, &consensus) < 0)
            survey_blame(survey, node);
        if (has_state(node))
            add_up(survey, &node->view->contents);
    }
    const struct history *whole = &survey->whole;
    hold(survey, whole->kept[MAX(whole->count, 1) - 1].record.id.number,
         consensus.newest.id.number);
}

struct survey *survey_open(const char *folder)
{
    struct survey *survey = calloc(1, sizeof *survey);
    if (!survey) {
        error_no_memory();
        return NULL;
    }
    survey->folder = folder;
    if (survey_find_nodes(survey) < 0 || buffer_check(&survey->strays) < 0) {
        survey_close(survey);
        return NULL;
    }
    reconcile(survey);
    return survey;
}

void survey_close(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        view_close(survey->nodes[i].view);
    buffer_free(&survey->strays);
    free(survey);
}

const struct commit_record *survey_choose(struct survey *survey, uint64_t number)
{
    if (number && number == survey->undecided) {
        error_record(EINVAL,
                     "%s has prepared snapshot %" PRIu64 ", but does not know that it is "
                     "committed; take an older one, or resume the job and stop it",
                     survey->folder, number);
        return NULL;
    }
    if (!survey->whole.count) {
        error_record(ENOENT, "%s holds no snapshot", survey->folder);
        return NULL;
    }
    const struct snapshot *chosen = number ? choice_find(&survey->whole, number, survey->folder)
                                           : history_newest(&survey->whole);
    if (!chosen)
        return NULL;
    hold(survey, chosen->record.id.number, chosen->record.id.number);
    return &chosen->record;
}

int survey_check_kept(const struct survey *survey, uint64_t number)
{
    struct snapshot_id id = history_find(&survey->whole, number)->record.id;
    struct error damage = *error_last();
    for (const struct surveyed_node *node = survey->nodes; node < survey->nodes + survey->count;
         node++) {
        struct catalog_contents now;
        if (!node->view || catalog_peek(node->folder.text, &now) < 0)
            continue;
        const struct snapshot *kept = history_find(&now.history, number);
        if (!snapshot_same(kept ? kept->record.id : now.history.prepared_id, id))
            return error_set(EAGAIN, "the job gave up snapshot %lu while it was read; try again",
                             number);
    }
    error_raise(&damage);
    return 0;
}
