#include "tests/engine/sql/jobs.h"

const char tables[] =
    "CREATE TABLE t (b BOOLEAN, tiny TINYINT, small SMALLINT, i INT, id BIGINT NOT NULL, "
    "price DECIMAL(10, 2), wide DECIMAL(38, 18), f FLOAT, d DOUBLE, s STRING, dt DATE, "
    "ts TIMESTAMP(3), ltz TIMESTAMP_LTZ(0), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND) "
    "WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv'); "
    "CREATE TABLE files (s STRING, n INT) "
    "WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'json'); "
    "CREATE TABLE console (s STRING, n INT NOT NULL) WITH ('connector' = 'print');";

/* Plans a copy with nothing after it, and frees that, so that ASan sees overruns and borrowing. */
struct plan *try_job(const char *text, size_t length)
{
    char *copy = malloc(MAX(length, 1));
    check(copy, "out of memory");
    struct sql_input input = { "job.sql", memcpy(copy, text, length), .length = length };
    struct plan *plan = sql_plan(&input);
    free(copy);
    return plan;
}

struct plan *try_statements(const char *statements)
{
    struct buffer job = { 0 };
    buffer_printf(&job, "%s\n%s", tables, statements);
    struct plan *plan = try_job(buffer_text(&job), job.length);
    buffer_free(&job);
    return plan;
}

struct plan *plan_of(const char *statements)
{
    struct plan *plan = try_statements(statements);
    check(plan, "%s", error_last()->message);
    return plan;
}

void check_refused(const char *statements, const char *part)
{
    check(!try_statements(statements), "accepted: %.200s", statements);
    assert_fails(error_code(), EINVAL, part);
}

const struct node *find_node(const struct plan *plan, enum node_kind kind)
{
    const struct node *node = plan->sinks[0];
    while (node && node->kind != kind)
        node = node->input;
    check(node, "the plan has no node of kind %d", kind);
    return node;
}
