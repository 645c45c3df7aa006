/* For tests that generate their cases: an assertion that says which one failed. */
#pragma once

#include <stdlib.h>

#include "tests/base/support.h"

/* The abort is never reached. It tells the analyser that a failure does not return. */
#define check(condition, ...)         \
    do {                              \
        if (!(condition)) {           \
            print_error(__VA_ARGS__); \
            print_error("\n");        \
            fail();                   \
            abort();                  \
        }                             \
    } while (0)
