/* Finds a window function under an aggregation, and folds it into that. */
#pragma once

#include "engine/sql/planner.h"

/* The NODE_WINDOW that only filters and projections separate from `node`, or NULL. */
const struct node *window_below(const struct node *node);

/* Which of its columns `expr`, over `node`, hands on unchanged; WINDOW_COLUMNS for none. */
enum window_column window_trace(const struct node *node, const struct expr *expr);

/*
 * Turns a GROUP_BY_WINDOW_START into a GROUP_BY_EVENT_TIME over an input that has no NODE_WINDOW,
 * unless a filter, a key or an argument needs a window's bounds. Rows then need not be copied.
 */
int window_absorb(struct planner *p, struct node *aggregate);
