/* A job as it was written. Lists are linked through `next`. A name is the token that spells it. */
#pragma once

#include "engine/sql/lexer.h"

struct ast_type {
    struct type type;
    int length;  /* of VARCHAR(n) or CHAR(n); else 0 */
    bool padded; /* CHAR(n) */
};

enum ast_kind {
    AST_COLUMN, /* `token`, after any `qualifier` */
    AST_STAR,   /* after any `qualifier` */
    AST_NUMBER, /* `token`, times `count`, which is 1 or -1 */
    AST_STRING,
    AST_BOOLEAN,
    AST_NULL,
    AST_INTERVAL, /* `count` milliseconds */
    AST_MONTHS,   /* `count` months */
    AST_CAST,
    AST_TRY_CAST,
    AST_CALL, /* of a function or an operator: `name` */
};

struct ast_expr {
    enum ast_kind kind;
    const struct token *first, *last;
    const struct token *token; /* what a message points at */
    struct ast_expr *args, *last_arg, *next;
    int arg_count, depth;
    union {
        const struct token *qualifier;
        int64_t count; /* a boolean's too */
        struct ast_type type;
        const char *name;
    };
};

struct ast_name {
    const struct token *token;
    struct ast_name *next;
};

struct ast_item {
    struct ast_expr *expr;
    const struct token *alias; /* or NULL */
    struct ast_item *next;
};

enum ast_from_kind { FROM_NAME, FROM_QUERY, FROM_WINDOW };

struct ast_from {
    enum ast_from_kind kind;
    const struct token *token; /* the table's name, the parenthesis, or the function's name */
    const struct token *alias; /* or NULL */
    struct ast_name *column_aliases;
    struct ast_query *query;
    struct {
        struct ast_from *input;
        const struct token *time;
        struct ast_expr *size, *slide, *offset; /* the last two may be NULL */
    } window;
};

struct ast_query {
    const struct token *token;    /* SELECT */
    const struct token *distinct; /* or NULL */
    struct ast_item *items;
    struct ast_from *from;
    struct ast_expr *where, *group_by, *having; /* each may be NULL */
};

struct ast_column {
    const struct token *name;
    struct ast_type type;
    struct ast_expr *computed; /* or NULL */
    struct ast_column *next;
};

struct ast_option {
    const struct token *key, *value;
    struct ast_option *next;
};

struct ast_table {
    struct ast_column *columns;
    const struct token *time; /* the column of the WATERMARK, or NULL */
    struct ast_expr *watermark;
    struct ast_option *options;
};

enum statement_kind { STATEMENT_TABLE, STATEMENT_VIEW, STATEMENT_INSERT, STATEMENT_SELECT };

struct ast_statement {
    enum statement_kind kind;
    const struct token *name; /* of the table or view */
    bool if_not_exists;
    struct ast_table table;
    struct ast_name *columns; /* that a view or an INSERT lists */
    struct ast_query *query;
    struct ast_statement *next;
};

/* The statements of a job, in `arena`. */
int parse_job(const struct script *script, const struct token *tokens, struct arena *arena,
              struct ast_statement **statements);
