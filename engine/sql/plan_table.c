/* CREATE TABLE: columns, computed columns and the watermark. */
#include "engine/sql/bind.h"
#include "engine/sql/nodes.h"

static int count_columns(const struct planner *p, const struct ast_statement *statement,
                         struct table *table)
{
    const struct ast_column *columns = statement->table.columns;
    for (const struct ast_column *column = columns; column; column = column->next) {
        if (++table->column_count > PLAN_COLUMNS_MAX)
            return refuse(p->script, column->name->at, "declare fewer",
                          "a table has at most %d columns", PLAN_COLUMNS_MAX);
        table->physical_count += !column->computed;
        for (const struct ast_column *earlier = columns; earlier != column; earlier = earlier->next)
            if (strcmp(earlier->name->text, column->name->text) == 0)
                return refuse(p->script, column->name->at, "give each column a name of its own",
                              "the column '%s' is declared twice", column->name->text);
    }
    if (!table->physical_count)
        return refuse(p->script, statement->name->at, "list them, as in (id BIGINT, name STRING)",
                      "the table '%s' has no stored columns", table->name);
    return 0;
}

static int add_columns(struct planner *p, const struct ast_column *columns, struct table *table)
{
    table->columns = ARENA_NEW(p->arena, struct column, table->column_count);
    table->computed =
        ARENA_NEW(p->arena, struct expr *, table->column_count - table->physical_count);
    if (!table->columns || !table->computed)
        return error_code();
    int count = 0;
    for (const struct ast_column *column = columns; column; column = column->next)
        if (!column->computed)
            table->columns[count++] =
                (struct column){ column->name->text, column->type.type, false };
    struct scope physical = { table->columns, count, .clause = "a computed column" };
    for (const struct ast_column *column = columns; column; column = column->next) {
        if (!column->computed)
            continue;
        struct expr *expr = coerce_typed(p, bind_expr(p, &physical, column->computed));
        if (!expr)
            return error_code();
        table->computed[count - table->physical_count] = expr;
        table->columns[count++] = (struct column){ column->name->text, expr->type, false };
    }
    return 0;
}

static int add_watermark(struct planner *p, const struct ast_table *ast, struct table *table)
{
    table->time_column = column_find(p, table->columns, table->column_count, ast->time);
    TRY(table->time_column);
    struct column *time = &table->columns[table->time_column];
    if (!type_is_timestamp(time->type))
        return refuse(p->script, ast->time->at,
                      "add a computed column, such as ts AS TO_TIMESTAMP_LTZ(milliseconds, 3)",
                      "event time must be a timestamp, but '%s' is %s", time->name,
                      type_name(time->type).text);
    time->event_time = true;
    struct scope all = { table->columns, table->column_count, .clause = "a WATERMARK" };
    table->watermark = bind_expr(p, &all, ast->watermark);
    if (!table->watermark)
        return error_code();
    if (!type_is_timestamp(table->watermark->type))
        return refuse(p->script, ast->watermark->first->at,
                      hint("write, for example, %s - INTERVAL '5' SECOND", time->name).text,
                      "a watermark must be a timestamp, but this is %s",
                      type_name(table->watermark->type).text);
    return 0;
}

static int fill_table(struct planner *p, const struct ast_statement *statement, struct table *table)
{
    table->name = statement->name->text;
    table->place = script_describe(p->script, statement->name->at, p->arena);
    table->time_column = -1;
    if (!table->place)
        return error_code();
    TRY(count_columns(p, statement, table));
    TRY(add_columns(p, statement->table.columns, table));
    if (statement->table.time)
        TRY(add_watermark(p, &statement->table, table));
    return plan_connector(p, statement, table);
}

struct table *plan_table(struct planner *p, const struct ast_statement *statement)
{
    struct table *table = ARENA_NEW(p->arena, struct table, 1);
    return table && fill_table(p, statement, table) == 0 ? table : NULL;
}

/* A scan has its computed columns last; a query sees them where they were declared. */
struct node *plan_scan(struct planner *p, const struct ast_statement *statement,
                       const struct table *table)
{
    uint32_t at = statement->name->at;
    struct node *scan = node_new(p, at, NODE_SCAN, NULL);
    struct item *items = ARENA_NEW(p->scratch, struct item, table->column_count);
    if (!scan || !items)
        return NULL;
    scan->table = table;
    scan->columns = table->columns;
    scan->column_count = table->column_count;
    int count = 0, physical = 0, computed = table->physical_count;
    for (const struct ast_column *column = statement->table.columns; column;
         column = column->next) {
        struct expr *expr = node_column(p, at, scan, column->computed ? computed++ : physical++);
        if (!expr)
            return NULL;
        items[count++] = (struct item){ expr, column->name->text };
    }
    return node_project(p, at, scan, items, count);
}
