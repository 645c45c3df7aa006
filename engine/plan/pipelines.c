#include "engine/plan/pipelines.h"

#include "base/error.h"
#include "base/hash.h"

static const struct node *head_before(const struct node *tail)
{
    const struct node *node = tail->input;
    while (node->kind != NODE_SCAN && node->kind != NODE_AGGREGATE)
        node = node->input;
    return node;
}

static int count_up_to(const struct node *tail)
{
    return tail->kind == NODE_SCAN ? 0 : 1 + count_up_to(head_before(tail));
}

/* Two statements may read one table or view, and each then has state of its own. */
static uint64_t unused_name(const struct pipelines *all, const struct node *node)
{
    uint64_t fingerprint = node_fingerprint(node);
    for (uint64_t repeats = 0;; repeats++) {
        uint64_t name = hash_finish(fingerprint + repeats * HASH_GOLDEN);
        bool used = false;
        for (int i = 0; i < all->count; i++)
            used |= all->list[i].head_name == name || all->list[i].tail_name == name;
        if (!used)
            return name;
    }
}

static void add_up_to(struct pipelines *all, const struct node *tail, int statement)
{
    const struct node *head = head_before(tail);
    if (head->kind == NODE_AGGREGATE)
        add_up_to(all, head, statement);
    uint64_t head_name =
        head->kind == NODE_SCAN ? unused_name(all, head) : all->list[all->count - 1].tail_name;
    all->list[all->count] =
        (struct pipeline){ head, tail, head_name, unused_name(all, tail), statement };
    all->count++;
}

int pipelines_cut(struct plan *plan, struct pipelines *pipelines)
{
    int count = 0;
    for (int i = 0; i < plan->sink_count; i++)
        count += count_up_to(plan->sinks[i]);
    *pipelines = (struct pipelines){ ARENA_NEW(&plan->arena, struct pipeline, count + 1), 0, 0 };
    if (!pipelines->list)
        return error_code();
    for (int i = 0; i < plan->sink_count; i++) {
        add_up_to(pipelines, plan->sinks[i], i);
        pipelines->identity =
            hash_step(pipelines->identity, pipelines->list[pipelines->count - 1].tail_name);
    }
    return 0;
}

static void describe_steps(const struct pipeline *pipeline, const struct node *node,
                           struct buffer *out)
{
    if (node != pipeline->head)
        describe_steps(pipeline, node->input, out);
    buffer_puts(out, "  ");
    if (node->kind == NODE_AGGREGATE)
        buffer_puts(out, node == pipeline->head ? "at each key's owner, " : "where the rows are, ");
    node_describe(node, out);
    buffer_puts(out, "\n");
}

void pipelines_describe(const struct pipelines *pipelines, struct buffer *out)
{
    for (int i = 0; i < pipelines->count; i++) {
        const struct pipeline *pipeline = &pipelines->list[i];
        buffer_printf(out, "%spipeline %d\n", i ? "\n" : "", i + 1);
        describe_steps(pipeline, pipeline->tail, out);
        if (pipeline->tail->kind == NODE_AGGREGATE)
            buffer_printf(out, "  send the partial results, by key, to pipeline %d\n", i + 2);
    }
}
