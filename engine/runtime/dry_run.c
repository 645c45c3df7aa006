#include "engine/runtime/dry_run.h"

#include <inttypes.h>
#include <stdio.h>

#include "engine/runtime/graph.h"
#include "engine/runtime/member.h"
#include "recovery/view.h"

struct rehearsal {
    const struct job *job;
    int first, last, node_count;
    struct view *views[MESH_NODES_MAX]; /* NULL where nothing is stored */
    struct choice choice;
    struct heirs heirs; /* the first node's, with the sizes of all */
    uint64_t number;    /* of its snapshot */
};

/* Leaves in `heirs` whatever is to be freed. */
static void add_up(struct rehearsal *self, struct heirs *heirs, uint64_t number)
{
    if (!self->heirs.estates) {
        self->heirs = *heirs;
        self->number = number;
        *heirs = (struct heirs){ 0 };
    }
    for (size_t i = 0; i < MIN(heirs->before.count, self->heirs.before.count); i++)
        self->heirs.estates[i].pages += heirs->estates[i].pages;
}

/* A graph with no workers. */
static int try_origin(struct rehearsal *self, int node, const struct origin *origin)
{
    struct graph graph = { self->job,
                           { self->node_count, node, { 0 } },
                           .notices = &self->job->notices };
    int result = graph_restore(&graph, origin);
    graph_close_retired(&graph);
    if (graph.heirs.estates)
        add_up(self, &graph.heirs, origin->record.id.number);
    graph_close(&graph);
    return result;
}

static int try_view(struct rehearsal *self, int node, struct view *view)
{
    const struct snapshot *snapshot = history_newest(&view->contents.history);
    struct image image;
    view_hold(view, snapshot->record.id.number, snapshot->record.id.number);
    int result = image_open(&image, view->file, snapshot->directory);
    if (result == 0)
        result = try_origin(
            self, node,
            &(struct origin){ &image, snapshot->record, .failure = (int)view->contents.failure });
    image_close(&image);
    return result;
}

static int try_node(struct rehearsal *self, int node)
{
    struct view *view = self->views[node];
    struct catalog_contents blank = { 0 }, *contents = view ? &view->contents : &blank;
    struct path folder;
    TRY(member_folder(&folder, self->job->state ?: "", node));
    TRY(choice_check_node(contents, (uint32_t)node, (uint32_t)self->node_count, folder.text));
    if (self->last - self->first + 1 < self->node_count) /* the others' folders are not at hand */
        self->choice.members = contents->members;
    TRY(choice_apply(&self->choice, contents, folder.text));
    return view ? try_view(self, node, view) : try_origin(self, node, &(struct origin){ 0 });
}

static int open_view(struct rehearsal *self, int node)
{
    struct path folder;
    TRY(member_folder(&folder, self->job->state, node));
    int found = catalog_exists(folder.text);
    return found <= 0 || (self->views[node] = view_open(folder.text)) ? found : error_code();
}

/*
 * A running job goes on between one view and the next. It keeps what they hold, so on a second look
 * every node has the newest snapshot that any had on the first.
 */
static int hear_nodes(struct rehearsal *self)
{
    for (int node = self->first; self->job->state && node <= self->last; node++)
        TRY(open_view(self, node));
    for (int node = self->first; node <= self->last; node++) {
        const struct view *view = self->views[node];
        if (view)
            choice_hear(&self->choice, &history_newest(&view->contents.history)->record,
                        view->contents.folder_id);
    }
    for (int node = self->first; node <= self->last; node++) {
        struct path folder;
        if (!self->views[node])
            continue;
        TRY(member_folder(&folder, self->job->state, node));
        TRY(view_refresh(self->views[node], folder.text));
    }
    return 0;
}

/* A loss of state is refused on every node, and all are tried so that its size is whole. */
static int try_nodes(struct rehearsal *self)
{
    struct error refusal = { 0 };
    TRY(hear_nodes(self));
    for (int node = self->first; node <= self->last; node++)
        if (try_node(self, node) < 0 && !refusal.code)
            refusal = *error_last();
    return refusal.code ? error_raise(&refusal) : 0;
}

static int print(const struct rehearsal *self)
{
    struct buffer text = { 0 };
    if (self->number)
        buffer_printf(&text, "The job compiles. From snapshot %" PRIu64 ":\n", self->number);
    else
        buffer_puts(&text, "The job compiles. There is no snapshot:\n");
    heirs_describe(&self->heirs, false, &text);
    int result = buffer_check(&text);
    if (result == 0 && dprintf(self->job->output_fd, "%s", buffer_text(&text)) < 0)
        result = error_errno("cannot write the output");
    buffer_free(&text);
    return result;
}

int dry_run(const struct job *job, int first, int last, int node_count)
{
    struct rehearsal self = { job, first, last, node_count, .choice.back_to = job->from_snapshot };
    struct error refusal = try_nodes(&self) < 0 ? *error_last() : (struct error){ 0 };
    int result = self.heirs.estates ? print(&self) : 0;
    heirs_free(&self.heirs);
    for (int node = first; node <= last; node++)
        view_close(self.views[node]);
    return refusal.code ? error_raise(&refusal) : result;
}
