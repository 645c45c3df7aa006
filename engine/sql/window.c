#include "engine/sql/window.h"

#include "engine/sql/build.h"
#include "engine/sql/nodes.h"

enum { GONE = -1 };

const struct node *window_below(const struct node *node)
{
    while (node->kind == NODE_FILTER || node->kind == NODE_PROJECT)
        node = node->input;
    return node->kind == NODE_WINDOW ? node : NULL;
}

enum window_column window_trace(const struct node *node, const struct expr *expr)
{
    for (; expr->kind == EXPR_COLUMN; node = node->input) {
        if (node->kind == NODE_WINDOW && expr->column >= node->input->column_count)
            return expr->column - node->input->column_count;
        if (node->kind == NODE_PROJECT)
            expr = node->exprs[expr->column];
        else if (node->kind != NODE_FILTER)
            break;
    }
    return WINDOW_COLUMNS;
}

/* A node built again without the window function under it. */
struct unwindowed {
    struct node *node; /* NULL if that cannot be done */
    int *columns;      /* where each column of the original went; GONE if it needs the window */
    int time;          /* the column with the event time */
};

static bool needs_window(const struct expr *expr, const struct unwindowed *input)
{
    if (expr->kind == EXPR_COLUMN)
        return input->columns[expr->column] == GONE;
    for (int i = 0; i < expr->arg_count; i++)
        if (needs_window(expr->args[i], input))
            return true;
    return false;
}

static struct expr *move(struct planner *p, struct expr *expr, const struct unwindowed *input)
{
    if (expr->kind == EXPR_COLUMN)
        return build_column(&(struct site){ p, expr->text, expr->at }, input->columns[expr->column],
                            expr->type);
    if (!expr->arg_count)
        return expr;
    struct expr **args = ARENA_NEW(p->scratch, struct expr *, expr->arg_count);
    for (int i = 0; args && i < expr->arg_count; i++)
        if (!(args[i] = move(p, expr->args[i], input)))
            return NULL;
    return args ? build_again(p, expr, args) : NULL;
}

static int unwindow_function(struct planner *p, const struct node *window, struct unwindowed *out)
{
    *out = (struct unwindowed){ window->input, ARENA_NEW(p->scratch, int, window->column_count),
                                window->time->column };
    for (int i = 0; out->columns && i < window->column_count; i++)
        out->columns[i] = i < window->input->column_count ? i : GONE;
    return out->columns ? 0 : error_code();
}

static int unwindow_filter(struct planner *p, const struct node *filter, struct unwindowed *stream)
{
    if (needs_window(filter->condition, stream)) {
        stream->node = NULL;
        return 0;
    }
    stream->node = node_filter(p, stream->node, move(p, filter->condition, stream));
    return stream->node ? 0 : error_code();
}

/* Drops what needs the window, and carries the event time through if the projection did not. */
static int unwindow_projection(struct planner *p, const struct node *project,
                               struct unwindowed *stream)
{
    uint32_t at = project->exprs[0]->at;
    struct item *items = ARENA_NEW(p->scratch, struct item, project->column_count + 1);
    int *columns = ARENA_NEW(p->scratch, int, project->column_count);
    int count = 0, time = GONE;
    if (!items || !columns)
        return error_code();
    for (int i = 0; i < project->column_count; i++) {
        columns[i] = GONE;
        if (needs_window(project->exprs[i], stream))
            continue;
        struct expr *expr = move(p, project->exprs[i], stream);
        if (!expr)
            return error_code();
        if (expr->kind == EXPR_COLUMN && expr->column == stream->time)
            time = count;
        columns[i] = count;
        items[count++] = (struct item){ expr, project->columns[i].name };
    }
    if (time == GONE) {
        struct expr *expr = node_column(p, at, stream->node, stream->time);
        if (!expr)
            return error_code();
        time = count;
        items[count++] = (struct item){ expr, expr->text };
    }
    *stream = (struct unwindowed){ node_project(p, at, stream->node, items, count), columns, time };
    return stream->node ? 0 : error_code();
}

static int unwindow(struct planner *p, const struct node *node, struct unwindowed *out)
{
    if (node->kind == NODE_WINDOW)
        return unwindow_function(p, node, out);
    TRY(unwindow(p, node->input, out));
    if (!out->node)
        return 0;
    if (node->kind == NODE_FILTER)
        return unwindow_filter(p, node, out);
    return unwindow_projection(p, node, out);
}

/* The places of an aggregation's keys, and then of its arguments, which may be NULL. */
static struct expr **operand(const struct node *aggregate, int i)
{
    if (i < aggregate->key_count)
        return &aggregate->keys[i];
    return &aggregate->aggregates[i - aggregate->key_count].argument;
}

int window_absorb(struct planner *p, struct node *aggregate)
{
    int operands = aggregate->key_count + aggregate->aggregate_count;
    struct unwindowed input;
    TRY(unwindow(p, aggregate->input, &input));
    if (!input.node)
        return 0;
    for (int i = 0; i < operands; i++)
        if (*operand(aggregate, i) && needs_window(*operand(aggregate, i), &input))
            return 0;
    for (int i = 0; i < operands; i++) {
        struct expr **expr = operand(aggregate, i);
        if (*expr && !(*expr = move(p, *expr, &input)))
            return error_code();
    }
    aggregate->input = input.node;
    aggregate->grouping = GROUP_BY_EVENT_TIME;
    aggregate->time = node_column(p, aggregate->time->at, input.node, input.time);
    return aggregate->time ? 0 : error_code();
}
