/* Takes a job through the lexer, the parser and the planner, and checks it as a whole. */
#include "engine/sql/sql.h"

#include <stdlib.h>

#include "engine/sql/nodes.h"

struct job {
    struct planner planner;
    struct plan *plan;
    bool prints;   /* has a bare SELECT */
    int run_terms; /* in all that leads to the sinks so far */
};

static int declare(struct planner *p, const struct ast_statement *statement)
{
    const struct token *name = statement->name;
    if (planner_lookup(p, name->text))
        return statement->if_not_exists
                   ? 0
                   : refuse(p->script, name->at, "choose another name",
                            "there is already a table or a view called '%s'", name->text);
    struct relation *relation = ARENA_NEW(p->scratch, struct relation, 1);
    if (!relation)
        return error_code();
    *relation = (struct relation){ name->text, .next = p->relations };
    if (statement->kind == STATEMENT_VIEW)
        relation->node = node_rename(p, plan_query(p, statement->query), statement->columns);
    else if ((relation->table = plan_table(p, statement)))
        relation->node = plan_scan(p, statement, relation->table);
    p->relations = relation;
    return relation->node ? 0 : error_code();
}

static int expr_terms(struct expr *const *exprs, int count)
{
    int terms = 0;
    for (int i = 0; i < count; i++)
        terms += exprs[i] ? exprs[i]->size : 0;
    return terms;
}

static int node_terms(const struct node *node)
{
    int terms = 0;
    switch (node->kind) {
    case NODE_SCAN:
        return node->table->physical_count + expr_terms(&node->table->watermark, 1) +
               expr_terms(node->table->computed, node->column_count - node->table->physical_count);
    case NODE_FILTER:
        return node->condition->size;
    case NODE_PROJECT:
        return expr_terms(node->exprs, node->column_count);
    case NODE_AGGREGATE:
        for (int i = 0; i < node->aggregate_count; i++)
            terms += 1 + expr_terms(&node->aggregates[i].argument, 1);
        return terms + expr_terms(node->keys, node->key_count);
    default:
        return node->column_count;
    }
}

static int check_size(struct job *job, const struct node *sink, uint32_t at)
{
    for (const struct node *node = sink; node; node = node->input) {
        job->run_terms += node_terms(node);
        if (job->run_terms > SQL_RUN_TERMS_MAX)
            return refuse(job->planner.script, at, "split it into smaller jobs",
                          "with its views written out, the job has more than %d terms",
                          SQL_RUN_TERMS_MAX);
    }
    return 0;
}

/* Without a leading ./ or a trailing /. */
static struct str plain_path(const char *path)
{
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    struct str plain = { path, strlen(path) };
    while (plain.length && path[plain.length - 1] == '/')
        plain.length--;
    return plain;
}

static int check_no_loop(const struct planner *p, const struct node *reader,
                         const struct node *writer, uint32_t at)
{
    while (reader->input)
        reader = reader->input;
    const struct table *read = reader->table, *written = writer->table;
    if (read->connector != CONNECTOR_FILESYSTEM || written->connector != CONNECTOR_FILESYSTEM ||
        !str_equal(plain_path(read->file.path), plain_path(written->file.path)))
        return 0;
    return refuse(p->script, at, "share the query through a view, or run two jobs",
                  "the job reads '%s', and also writes its files", read->name);
}

static int add_sink(struct job *job, const struct ast_statement *statement)
{
    struct planner *p = &job->planner;
    bool bare = statement->kind == STATEMENT_SELECT;
    uint32_t at = (bare ? statement->query->token : statement->name)->at;
    if (bare && job->prints)
        return refuse(p->script, at, "INSERT the others INTO tables with the print connector",
                      "a job has at most one bare SELECT");
    job->prints |= bare;
    struct node *sink = bare ? plan_select(p, statement->query) : plan_insert(p, statement);
    if (!sink)
        return error_code();
    job->plan->sinks[job->plan->sink_count++] = sink;
    for (int i = 0; i < job->plan->sink_count; i++) {
        TRY(check_no_loop(p, sink, job->plan->sinks[i], at));
        TRY(check_no_loop(p, job->plan->sinks[i], sink, at));
    }
    return check_size(job, sink, at);
}

static int plan_tokens(struct job *job, const struct token *tokens, size_t count)
{
    struct planner *p = &job->planner;
    struct ast_statement *statement = NULL;
    TRY(parse_job(p->script, tokens, p->scratch, &statement));
    job->plan->sinks = ARENA_NEW(p->arena, struct node *, SQL_STATEMENTS_MAX);
    if (!job->plan->sinks)
        return error_code();
    for (; statement; statement = statement->next) {
        bool declares = statement->kind == STATEMENT_TABLE || statement->kind == STATEMENT_VIEW;
        TRY(declares ? declare(p, statement) : add_sink(job, statement));
    }
    if (!job->plan->sink_count)
        return refuse(p->script, tokens[count - 1].at, "end it with a SELECT, or an INSERT INTO",
                      "the job has nothing to run");
    return 0;
}

static int plan_source(struct plan *plan, const struct script *script)
{
    struct buffer tokens = { 0 };
    struct arena scratch = { 0 };
    struct job job = { { script, &plan->arena, .scratch = &scratch }, .plan = plan };
    int result = lex(script, &plan->arena, &tokens);
    if (result == 0)
        result = plan_tokens(&job, (const void *)tokens.data, tokens.length / sizeof(struct token));
    arena_free(&scratch);
    buffer_free(&tokens);
    return result;
}

struct plan *sql_plan(const struct sql_input *input)
{
    struct plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        error_no_memory();
        return NULL;
    }
    struct script script;
    if (script_open(&script, input) < 0 || plan_source(plan, &script) < 0) {
        plan_free(plan);
        plan = NULL;
    }
    script_close(&script);
    return plan;
}
