/* Brings what the nodes print to the launcher's standard output and error, in whole lines. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "base/buffer.h"
#include "base/notice.h"

struct relay {
    struct notices notices;
    bool has_heading;     /* each process that prints rows begins with the same line */
    bool is_verdict;      /* of a dry run, which differs from node to node, so it is prefixed too */
    pthread_mutex_t lock; /* of standard output and the heading */
    struct buffer heading;
};

/* What one process of a node has printed, and what is left of it. Its minder's thread owns it. */
struct printed {
    const char *node;
    struct buffer rows, messages;
    bool has_begun;
};

/* These write the whole lines, and keep the rest. */
int relay_rows(struct relay *relay, struct printed *printed);
void relay_messages(const struct relay *relay, struct printed *printed);

/* `message` without "NODE: " at its start. */
const char *relay_unprefixed(const char *node, const char *message);
