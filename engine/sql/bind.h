/* Resolves the names in an expression. */
#pragma once

#include "engine/sql/coerce.h"

/* The distinct aggregates that a query calls. */
struct aggregates {
    struct aggregate *list; /* in the scratch arena, with room for PLAN_COLUMNS_MAX; or NULL */
    int count;
};

/* What an expression may refer to. */
struct scope {
    const struct column *columns;
    int count;
    const char *qualifier; /* the table's name or alias; or NULL */
    /*
     * Collects the aggregates. Number i is bound as column `count` + i, until group_lift() moves
     * the expression above the aggregation. Where none may stand, this is NULL.
     */
    struct aggregates *aggregates;
    const char *clause; /* for the message that refuses one */
};

/* NULL on failure. */
struct expr *bind_expr(struct planner *p, const struct scope *scope, const struct ast_expr *ast);

/* Checks the qualifier of a column or a star. */
int bind_qualifier(const struct planner *p, const struct scope *scope, const struct ast_expr *ast);

/* Whether a call is of an aggregate, and of which. */
bool is_aggregate(const struct ast_expr *call, enum aggregate_kind *kind);
struct expr *bind_aggregate(const struct site *site, const struct scope *scope,
                            const struct ast_expr *call, enum aggregate_kind kind);
