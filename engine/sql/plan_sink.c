/* Where results go: INSERT INTO a table, or a bare SELECT to standard output. */
#include "engine/sql/coerce.h"
#include "engine/sql/nodes.h"

struct insert {
    const struct token *name;
    const struct table *table;
    struct node *query;
    int *sources; /* for each physical column of the table, 1 + the query's that fills it; or 0 */
};

static struct node *add_sink(struct planner *p, uint32_t at, struct node *input,
                             const struct table *table)
{
    struct node *sink = input ? node_new(p, at, NODE_SINK, input) : NULL;
    if (sink)
        sink->table = table;
    return sink;
}

struct node *plan_select(struct planner *p, const struct ast_query *query)
{
    struct node *input = plan_query(p, query);
    if (!input)
        return NULL;
    struct table *table = ARENA_NEW(p->arena, struct table, 1);
    const char *place = script_describe(p->script, query->token->at, p->arena);
    if (!table || !place)
        return NULL;
    *table = (struct table){ .name = "standard output",
                             .place = place,
                             .columns = input->columns,
                             .physical_count = input->column_count,
                             .column_count = input->column_count,
                             .time_column = -1,
                             .connector = CONNECTOR_STDOUT };
    return add_sink(p, query->token->at, input, table);
}

static int find_target(const struct planner *p, struct insert *insert)
{
    const struct token *name = insert->name;
    const struct relation *relation = planner_find(p, name);
    if (!relation)
        return error_code();
    const char *advice = "write to a table with the filesystem, print or blackhole connector";
    if (!relation->table)
        return refuse(p->script, name->at, advice, "cannot write to '%s', which is a view",
                      name->text);
    if (relation->table->connector == CONNECTOR_DATAGEN)
        return refuse(p->script, name->at, advice,
                      "cannot write to '%s', which has the datagen connector", name->text);
    insert->table = relation->table;
    return 0;
}

static int match_columns(struct planner *p, struct insert *insert, const struct ast_name *names)
{
    const struct table *table = insert->table;
    insert->sources = ARENA_NEW(p->scratch, int, table->physical_count);
    if (!insert->sources)
        return error_code();
    int count = 0;
    for (; !names && count < table->physical_count; count++)
        insert->sources[count] = count + 1;
    for (const struct ast_name *name = names; name; name = name->next) {
        int column = column_find(p, table->columns, table->physical_count, name->token);
        TRY(column);
        if (insert->sources[column])
            return refuse(p->script, name->token->at, "name each column once",
                          "the column '%s' is named twice", name->token->text);
        insert->sources[column] = ++count;
    }
    if (count != insert->query->column_count)
        return refuse(
            p->script, insert->name->at,
            "columns are matched by position; to fill only some, list them after the name",
            "'%s' takes %d columns here, but the query has %d", table->name, count,
            insert->query->column_count);
    return 0;
}

/* The conversions join the query's own projection, so that an error names what was selected. */
static struct node *converted_input(const struct insert *insert)
{
    return insert->query->kind == NODE_PROJECT ? insert->query->input : insert->query;
}

static struct expr *selected(struct planner *p, const struct insert *insert, int column)
{
    const struct column *target = &insert->table->columns[column];
    int source = insert->sources[column] - 1;
    if (source < 0)
        return build_null(&(struct site){ p, "NULL", insert->name->at }, target->type);
    if (insert->query->kind == NODE_PROJECT)
        return insert->query->exprs[source];
    return node_column(p, insert->name->at, insert->query, source);
}

static struct expr *convert(struct planner *p, struct expr *expr, const struct column *target)
{
    if (!expr)
        return NULL;
    if (expr->kind == EXPR_NULL && target->type.not_null)
        return refuse_null(p->script, expr->at, "give it a value", "the column '%s' is NOT NULL",
                           target->name);
    if (expr->kind != EXPR_NULL && !can_assign(expr->type, target->type))
        return refuse_null(p->script, expr->at,
                           "columns are matched by position; check their order, or use CAST",
                           "%s is %s, but it goes into the column '%s', which is %s", expr->text,
                           type_name(expr->type).text, target->name, type_name(target->type).text);
    expr = coerce(p, expr, target->type);
    if (!expr || expr->type.not_null || !target->type.not_null)
        return expr;
    return build(&(struct site){ p, expr->text, expr->at }, EXPR_NOT_NULL, expr->type, ARGS(expr));
}

static struct node *convert_columns(struct planner *p, const struct insert *insert)
{
    const struct table *table = insert->table;
    struct item *items = ARENA_NEW(p->scratch, struct item, table->physical_count);
    if (!items)
        return NULL;
    for (int i = 0; i < table->physical_count; i++) {
        items[i].name = table->columns[i].name;
        items[i].expr = convert(p, selected(p, insert, i), &table->columns[i]);
        if (!items[i].expr)
            return NULL;
    }
    return node_project(p, insert->name->at, converted_input(insert), items, table->physical_count);
}

struct node *plan_insert(struct planner *p, const struct ast_statement *statement)
{
    struct insert insert = { .name = statement->name };
    if (find_target(p, &insert) < 0 || !(insert.query = plan_query(p, statement->query)))
        return NULL;
    if (insert.query->updating && insert.table->connector == CONNECTOR_FILESYSTEM)
        return refuse_null(p->script, insert.name->at,
                           "GROUP BY window_start and window_end, or write to the print connector",
                           "the result is updating, but the files of '%s' can only be appended to",
                           insert.table->name);
    if (match_columns(p, &insert, statement->columns) < 0)
        return NULL;
    return add_sink(p, insert.name->at, convert_columns(p, &insert), insert.table);
}
