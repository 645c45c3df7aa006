#include "engine/sql/group.h"

#include "engine/sql/nodes.h"
#include "engine/sql/window.h"

/* The window function, if the keys hold both ends of its windows. */
static const struct node *grouped_window(const struct group *group, struct expr **start)
{
    bool end = false;
    *start = NULL;
    for (int i = 0; i < group->key_count; i++) {
        enum window_column column = window_trace(group->input, group->keys[i]);
        if (column == WINDOW_START)
            *start = group->keys[i];
        end |= column == WINDOW_END;
    }
    return *start && end ? window_below(group->input) : NULL;
}

static enum window_column window_key(const struct group *group, int key)
{
    if (group->node->grouping == GROUP_FOR_EVER)
        return WINDOW_COLUMNS;
    return window_trace(group->input, group->keys[key]);
}

static int add_keys(struct planner *p, struct group *group)
{
    struct node *node = group->node;
    node->keys = ARENA_NEW(p->arena, struct expr *, PLAN_KEYS_MAX);
    group->key_columns = ARENA_NEW(p->scratch, int, group->key_count);
    if (!node->keys || !group->key_columns)
        return error_code();
    for (int i = 0; i < group->key_count; i++) {
        if (window_key(group, i) != WINDOW_COLUMNS)
            continue;
        int column = 0;
        while (column < node->key_count && !expr_equal(node->keys[column], group->keys[i]))
            column++;
        if (column == PLAN_KEYS_MAX)
            return refuse(p->script, group->keys[i]->at, "join some into one string with ||",
                          "rows can be grouped by at most %d values", PLAN_KEYS_MAX);
        if (column == node->key_count)
            node->keys[node->key_count++] = group->keys[i];
        group->key_columns[i] = column;
    }
    for (int i = 0; i < group->key_count; i++)
        if (window_key(group, i) != WINDOW_COLUMNS)
            group->key_columns[i] =
                node->key_count + group->aggregates.count + (int)window_key(group, i);
    return 0;
}

static int add_aggregates(struct planner *p, const struct group *group)
{
    struct node *node = group->node;
    node->aggregate_count = group->aggregates.count;
    node->aggregates = ARENA_NEW(p->arena, struct aggregate, node->aggregate_count);
    for (int i = 0; node->aggregates && i < node->aggregate_count; i++)
        node->aggregates[i] = group->aggregates.list[i];
    return node->aggregates ? 0 : error_code();
}

static int add_columns(struct planner *p, const struct group *group, const struct node *window)
{
    struct node *node = group->node;
    int window_count = window ? WINDOW_COLUMNS : 0;
    TRY(node_reserve(p, group->at, node, node->key_count + node->aggregate_count + window_count));
    struct column *column = node->columns;
    for (int i = 0; i < node->key_count; i++)
        *column++ = (struct column){ node->keys[i]->text, node->keys[i]->type, false };
    for (int i = 0; i < node->aggregate_count; i++)
        *column++ = (struct column){ node->aggregates[i].text, node->aggregates[i].type, false };
    for (int i = 0; i < window_count; i++)
        *column++ = window->columns[window->column_count - WINDOW_COLUMNS + i];
    return 0;
}

int group_plan(struct planner *p, struct group *group)
{
    if (group->input->updating)
        return refuse(
            p->script, group->at,
            "group the inner query by window_start and window_end, so that it only appends",
            "aggregating an updating result is not supported yet");
    struct node *node = group->node = node_new(p, group->at, NODE_AGGREGATE, group->input);
    if (!node)
        return error_code();
    struct expr *start;
    const struct node *window = grouped_window(group, &start);
    node->updating = !window;
    if (window) {
        node->grouping = GROUP_BY_WINDOW_START;
        node->window = window->window;
        node->time = start;
    }
    TRY(add_keys(p, group));
    TRY(add_aggregates(p, group));
    TRY(add_columns(p, group, window));
    return window ? window_absorb(p, node) : 0;
}

static struct expr *refer(struct planner *p, const struct expr *expr, int column)
{
    return build_column(&(struct site){ p, expr->text, expr->at }, column, expr->type);
}

struct expr *group_lift(struct planner *p, const struct group *group, struct expr *expr)
{
    if (expr->kind == EXPR_LITERAL || expr->kind == EXPR_NULL)
        return expr;
    for (int i = 0; i < group->key_count; i++)
        if (expr_equal(expr, group->keys[i]))
            return refer(p, expr, group->key_columns[i]);
    if (expr->kind == EXPR_COLUMN) {
        int aggregate = expr->column - group->input->column_count;
        if (aggregate >= 0)
            return refer(p, expr, group->node->key_count + aggregate);
        return refuse_null(p->script, expr->at,
                           "add it to GROUP BY, or put it in an aggregate such as MAX",
                           "column '%s' is neither grouped nor aggregated", expr->text);
    }
    struct expr **args = ARENA_NEW(p->scratch, struct expr *, expr->arg_count);
    for (int i = 0; args && i < expr->arg_count; i++)
        if (!(args[i] = group_lift(p, group, expr->args[i])))
            return NULL;
    return args ? build_again(p, expr, args) : NULL;
}
