/* The TUMBLE and HOP table functions. */
#include "engine/sql/bind.h"
#include "engine/sql/nodes.h"
#include "engine/value/calendar.h"

#define WINDOW_LENGTH_LIMIT (INT64_C(1) << 48)

static int bind_duration(struct planner *p, const struct ast_expr *ast, const char *what,
                         int64_t *out)
{
    struct scope nothing = { .clause = "the arguments of a window" };
    struct expr *expr = bind_expr(p, &nothing, ast);
    if (!expr)
        return error_code();
    if (expr->kind != EXPR_LITERAL || expr->type.kind != TYPE_INTERVAL)
        return refuse(p->script, ast->first->at, "write, for example, INTERVAL '10' MINUTE",
                      "the %s of a window must be a constant interval", what);
    *out = (int64_t)expr->exact;
    return 0;
}

static int bind_length(struct planner *p, const struct ast_expr *ast, const char *what,
                       int64_t *out)
{
    TRY(bind_duration(p, ast, what, out));
    if (*out <= 0 || *out >= WINDOW_LENGTH_LIMIT)
        return refuse(p->script, ast->first->at, "it can be from a millisecond to 8,900 years",
                      "the %s of a window is too %s", what, *out <= 0 ? "small" : "large");
    return 0;
}

static int bind_window(struct planner *p, const struct ast_from *from, struct window *window)
{
    TRY(bind_length(p, from->window.size, "size", &window->size));
    window->slide = window->size;
    if (from->window.slide)
        TRY(bind_length(p, from->window.slide, "slide", &window->slide));
    if (from->window.offset)
        TRY(bind_duration(p, from->window.offset, "offset", &window->offset));
    window->offset = floor_mod(window->offset, window->slide);
    return 0;
}

static struct hint time_advice(const struct node *input, const char *name)
{
    for (int i = 0; i < input->column_count; i++)
        if (input->columns[i].event_time)
            return hint("the event time here is '%s'", input->columns[i].name);
    if (input->kind == NODE_SCAN)
        return hint("give the table WATERMARK FOR %.100s AS %.100s - INTERVAL '5' SECOND", name,
                    name);
    return hint("select a WATERMARK column, or a window's window_time, unchanged");
}

static int bind_time(struct planner *p, const struct token *name, struct node *node)
{
    const struct node *input = node->input;
    int column = column_find(p, input->columns, input->column_count, name);
    TRY(column);
    if (!input->columns[column].event_time)
        return refuse(p->script, name->at, time_advice(input, name->text).text,
                      "'%s' is not an event-time column", name->text);
    node->time = node_column(p, name->at, input, column);
    return node->time ? 0 : error_code();
}

static int add_columns(struct planner *p, uint32_t at, struct node *node)
{
    const struct node *input = node->input;
    struct type bound = { TYPE_TIMESTAMP, TIME_DIGITS, .not_null = true };
    struct type time = { node->time->type.kind, TIME_DIGITS, .not_null = true };
    const struct column added[WINDOW_COLUMNS] = {
        [WINDOW_START] = { "window_start", bound, false },
        [WINDOW_END] = { "window_end", bound, false },
        [WINDOW_TIME] = { "window_time", time, true },
    };
    for (int i = 0; i < WINDOW_COLUMNS; i++)
        if (column_index(input->columns, input->column_count, added[i].name) >= 0)
            return refuse(p->script, at, "rename that column with AS, in a view or a subquery",
                          "the input of this window already has a column '%s'", added[i].name);
    TRY(node_reserve(p, at, node, input->column_count + WINDOW_COLUMNS));
    memcpy(node->columns, input->columns, sizeof *added * (size_t)input->column_count);
    memcpy(node->columns + input->column_count, added, sizeof added);
    return 0;
}

struct node *plan_window(struct planner *p, const struct ast_from *from, struct node *input)
{
    uint32_t at = from->token->at;
    if (input->updating)
        return refuse_null(p->script, at,
                           "group the inner query by window_start, window_end and window_time",
                           "a window over an updating result is not supported yet");
    struct node *node = node_new(p, at, NODE_WINDOW, input);
    if (!node || bind_time(p, from->window.time, node) < 0 ||
        bind_window(p, from, &node->window) < 0 || add_columns(p, at, node) < 0)
        return NULL;
    return node;
}
