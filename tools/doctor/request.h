/* What the doctor was asked. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct request {
    const char *state, *cluster, *node, *launcher; /* or NULL */
    const char *transport;
    const char *wait_text;
    int64_t wait;      /* for the other nodes to come */
    const char *agent; /* `node` again, in a doctor that another started; else NULL */
    bool help;
};
