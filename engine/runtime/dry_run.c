#include "engine/runtime/dry_run.h"

#include <inttypes.h>
#include <stdio.h>

#include "engine/runtime/graph.h"
#include "engine/runtime/member.h"
#include "recovery/view.h"

struct rehearsal {
    const struct job *job;
    int node_count;
    struct heirs heirs; /* the first node's, with the sizes of all */
    uint64_t number;    /* of its snapshot */
};

static void add_up(struct rehearsal *self, struct graph *graph)
{
    struct heirs *heirs = &graph->heirs;
    if (!self->heirs.estates) {
        self->heirs = *heirs;
        self->number = graph->origin.record.id.number;
        *heirs = (struct heirs){ 0 };
    }
    for (size_t i = 0; heirs->estates && i < MIN(heirs->before.count, self->heirs.before.count);
         i++)
        self->heirs.estates[i].pages += heirs->estates[i].pages;
}

/* A graph with no workers. */
static int try_origin(struct rehearsal *self, int node, const struct origin *origin)
{
    struct graph graph = { self->job,
                           { self->node_count, node, { 0 } },
                           .notices = &self->job->notices };
    int result = graph_restore(&graph, origin);
    if (graph.heirs.estates)
        add_up(self, &graph);
    graph_close(&graph);
    return result;
}

static int try_view(struct rehearsal *self, int node, struct view *view, const char *folder)
{
    const struct history *history = &view->contents.history;
    uint64_t back_to = self->job->from_snapshot;
    TRY(store_check_node(&view->contents,
                         &(struct store_config){ folder, (uint32_t)node,
                                                 .node_count = (uint32_t)self->node_count }));
    const struct snapshot *snapshot =
        back_to ? store_find(history, back_to, folder) : history_newest(history);
    if (!snapshot)
        return error_code();
    view_hold(view, snapshot->record.id.number, snapshot->record.id.number);
    struct image image;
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
    struct path folder;
    int found = 0;
    if (self->job->state) {
        TRY(member_folder(&folder, self->job->state, node));
        TRY(found = path_exists(folder.text));
    }
    if (!found && (self->job->from_snapshot || self->number))
        return error_set(ENOENT, "%s is missing", folder.text);
    if (!found)
        return try_origin(self, node, &(struct origin){ 0 });
    struct view *view = view_open(folder.text);
    int result = view ? try_view(self, node, view, folder.text) : error_code();
    view_close(view);
    return result;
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
    struct rehearsal self = { job, .node_count = node_count };
    struct error refusal = { 0 };
    /* A loss of state is refused on every node, and all are tried so that its size is whole. */
    for (int node = first; node <= last; node++)
        if (try_node(&self, node) < 0 && !refusal.code)
            refusal = *error_last();
    int result = self.heirs.estates ? print(&self) : 0;
    heirs_free(&self.heirs);
    return refusal.code ? error_raise(&refusal) : result;
}
