/* What a graph makes of the snapshot that it starts from: first on trial, and then for good. */
#include <string.h>

#include "engine/runtime/graph.h"

static int load_old_manifest(struct graph *graph)
{
    const struct origin *origin = &graph->origin;
    struct manifest *before = &graph->heirs.before;
    TRY(manifest_load(before, &graph->manifest));
    if (before->count || !origin->record.id.number)
        return 0;
    if (origin->record.job == graph->job->pipelines->identity)
        return manifest_of_job(before, graph->job->pipelines);
    return error_set(EINVAL,
                     "the state is of a different job, in format 1, which does not list its "
                     "operators; run that job until it takes a snapshot, and then edit it; "
                     "or if it has finished, start afresh");
}

static int open_accounts(struct graph *graph)
{
    struct manifest *manifest = &graph->heirs.after;
    struct budget *budget = &graph->budget;
    budget->limit = graph->job->memory;
    budget->accounts = ARENA_NEW(&manifest->arena, struct account, manifest->count + 1);
    if (!budget->accounts)
        return error_code();
    budget->account_count = manifest->count;
    for (size_t i = 0; i < manifest->count; i++)
        budget->accounts[i] = (struct account){ budget, manifest->entries[i].text, 0 };

    int result = 0; /* of the last charge, which knows the largest operator */
    for (size_t i = 0; graph->origin.image && i < manifest->count; i++) {
        const struct manifest_entry *entry = &manifest->entries[i];
        if (entry->kind == OPERATOR_AGGREGATION)
            result =
                account_charge(&budget->accounts[i],
                               directory_pages_of(&graph->origin.image->directory, entry->owner));
    }
    return result;
}

static bool is_retired_file_sink(const struct heirs *heirs, size_t old)
{
    return !heirs->estates[old].is_kept && *heirs->before.entries[old].folder;
}

/* What a sink committed is published even if the job no longer has it. */
static int open_retired_sink(struct graph *graph, size_t old)
{
    const struct manifest_entry *entry = &graph->heirs.before.entries[old];
    if (graph->job->drop_state && path_exists(entry->folder) == 0) {
        notice(graph->notices,
               "%s is missing, so any files that it had left to publish stay hidden",
               entry->folder);
        return 0;
    }
    graph->retired[old] = file_sink_open(&(struct file_sink_config){
        .folder = entry->folder,
        .name = entry->owner,
        .pager = &graph->ledger,
        .writer = graph->origin.writer,
        .worker_count = 1,
    });
    return graph->retired[old] ? 0 : error_code();
}

static int open_retired_sinks(struct graph *graph)
{
    struct manifest *before = &graph->heirs.before;
    graph->retired = ARENA_NEW(&before->arena, struct file_sink *, before->count + 1);
    if (!graph->retired)
        return error_code();
    for (size_t i = 0; i < before->count; i++)
        if (is_retired_file_sink(&graph->heirs, i))
            TRY(open_retired_sink(graph, i));
    return 0;
}

int graph_inherit(struct graph *graph)
{
    struct image *image = graph->origin.image;
    space_open(&graph->manifest, &graph->ledger, MANIFEST_SPACE);
    TRY(manifest_of_job(&graph->heirs.after, graph->job->pipelines));
    TRY(load_old_manifest(graph));
    TRY(heirs_match(&graph->heirs, image ? &image->directory : NULL));
    if (!graph->job->drop_state)
        TRY(heirs_refuse_loss(&graph->heirs));
    TRY(open_retired_sinks(graph));
    manifest_store(&graph->heirs.after, &graph->manifest);
    return open_accounts(graph);
}

static void announce_edits(const struct graph *graph)
{
    struct buffer lines = { 0 };
    heirs_describe(&graph->heirs, true, &lines);
    for (const char *line = buffer_text(&lines), *end; (end = strchr(line, '\n')); line = end + 1)
        notice(graph->notices, "%.*s", (int)(end - line), line);
    buffer_free(&lines);
}

int graph_settle(struct graph *graph, struct store *store)
{
    const struct heirs *heirs = &graph->heirs;
    for (int i = 0; i < graph->job->pipelines->count; i++)
        if (graph->sinks[i])
            TRY(file_sink_recover(graph->sinks[i]));
    for (size_t i = 0; i < heirs->before.count; i++) {
        if (graph->retired[i] && path_exists(heirs->before.entries[i].folder))
            TRY(file_sink_recover(graph->retired[i]));
        if (!heirs->estates[i].is_kept)
            store_drop(store, heirs->before.entries[i].owner);
    }
    if (heirs->before.count && graph->topology.self == 0)
        announce_edits(graph);
    return 0;
}

void graph_close_retired(struct graph *graph)
{
    for (size_t i = 0; graph->retired && i < graph->heirs.before.count; i++)
        file_sink_close(graph->retired[i]);
    graph->retired = NULL;
}
