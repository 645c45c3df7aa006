/* Calls of aggregate functions, and their types. */
#include "engine/sql/bind.h"
#include "engine/sql/word.h"
#include "engine/value/decimal.h"

enum { AVG_SCALE_LEAST = 6 };

static const char *const names[] = {
    [AGGREGATE_COUNT] = "COUNT", [AGGREGATE_SUM] = "SUM", [AGGREGATE_MIN] = "MIN",
    [AGGREGATE_MAX] = "MAX",     [AGGREGATE_AVG] = "AVG",
};

bool is_aggregate(const struct ast_expr *call, enum aggregate_kind *kind)
{
    for (*kind = 0; *kind < COUNT_OF(names); ++*kind)
        if (word_equal(call->name, names[*kind]))
            return true;
    return false;
}

/* As in Flink, but for the SUM of integers, which is always BIGINT. */
static struct type result_type(enum aggregate_kind kind, const struct expr *argument)
{
    if (kind == AGGREGATE_COUNT)
        return (struct type){ TYPE_BIGINT, .not_null = true };
    struct type type = argument->type;
    type.not_null = false;
    if (kind == AGGREGATE_SUM && type_is_integer(type))
        type.kind = TYPE_BIGINT;
    if (type.kind == TYPE_DECIMAL && (kind == AGGREGATE_SUM || kind == AGGREGATE_AVG))
        type.precision = DECIMAL_DIGITS_MAX;
    if (type.kind == TYPE_DECIMAL && kind == AGGREGATE_AVG)
        type.scale = MAX(type.scale, AVG_SCALE_LEAST);
    return type;
}

static int bind_argument(const struct site *site, const struct scope *scope,
                         const struct ast_expr *ast, struct aggregate *aggregate)
{
    struct planner *p = site->planner;
    enum aggregate_kind kind = aggregate->kind;
    if (kind == AGGREGATE_COUNT && ast->kind == AST_STAR && !ast->qualifier)
        return 0;
    struct scope inner = *scope;
    inner.aggregates = NULL;
    inner.clause = "another aggregate";
    struct expr *argument = coerce_typed(p, bind_expr(p, &inner, ast));
    if (!argument)
        return error_code();
    if ((kind == AGGREGATE_SUM || kind == AGGREGATE_AVG) && !type_is_numeric(argument->type))
        return refuse(p->script, site->at, "it takes a number; CAST the value to one",
                      "cannot apply %s to (%s)", names[kind], type_name(argument->type).text);
    /* COUNT(1) is COUNT(*). */
    if (kind != AGGREGATE_COUNT || argument->kind != EXPR_LITERAL)
        aggregate->argument = argument;
    return 0;
}

static bool same(const struct aggregate *a, const struct aggregate *b)
{
    if (!a->argument || !b->argument)
        return a->argument == b->argument;
    return a->kind == b->kind && expr_equal(a->argument, b->argument);
}

/* Its number, or a negative code. */
static int collect(const struct site *site, struct aggregates *all, const struct aggregate *one)
{
    if (!all->list)
        all->list = ARENA_NEW(site->planner->scratch, struct aggregate, PLAN_COLUMNS_MAX);
    if (!all->list)
        return error_code();
    for (int i = 0; i < all->count; i++)
        if (same(&all->list[i], one))
            return i;
    if (all->count == PLAN_COLUMNS_MAX)
        return refuse(site->planner->script, site->at, "split the query",
                      "a query has at most %d aggregates", PLAN_COLUMNS_MAX);
    all->list[all->count] = *one;
    return all->count++;
}

struct expr *bind_aggregate(const struct site *site, const struct scope *scope,
                            const struct ast_expr *call, enum aggregate_kind kind)
{
    if (!scope->aggregates)
        return site_refuse(site, "aggregates belong after SELECT or HAVING, and do not nest",
                           "%s cannot stand in %s", names[kind], scope->clause);
    if (call->arg_count != 1)
        return site_refuse(site, hint("write %s(x)", names[kind]).text, "%s takes one argument",
                           names[kind]);
    struct aggregate aggregate = { kind, .text = site->text };
    if (bind_argument(site, scope, call->args, &aggregate) < 0)
        return NULL;
    aggregate.type = result_type(kind, aggregate.argument);
    int number = collect(site, scope->aggregates, &aggregate);
    return number < 0 ? NULL : build_column(site, scope->count + number, aggregate.type);
}
