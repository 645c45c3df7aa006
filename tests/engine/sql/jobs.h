/* Plans jobs for the tests of engine/sql. */
#pragma once

#include "engine/sql/sql.h"
#include "tests/engine/check.h"

/* Declares `t`, with a column of each type, and the sinks `files` and `console`. One line. */
extern const char tables[];

#define TUMBLE_T "TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR))"
#define HOP_T "TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '1' DAY))"

/* The job is called job.sql. NULL if it is refused. */
struct plan *try_job(const char *text, size_t length);
/* Puts `tables` on the line before the statements. */
struct plan *try_statements(const char *statements);

/* These two assert that the job is accepted, and that it is refused with `part` in the message. */
struct plan *plan_of(const char *statements);
void check_refused(const char *statements, const char *part);

/* The node of that kind which is nearest to the first sink. */
const struct node *find_node(const struct plan *plan, enum node_kind kind);
