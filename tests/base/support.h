/* What unit tests share: cmocka, a seed, scratch folders, and checks of the error convention. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"

/* Prints the seed, so that WEIR_TEST_SEED can repeat a failure. */
uint64_t test_seed(void);

void random_bytes(uint64_t *seed, void *to, size_t length);

/* A new empty folder, which is removed when the program exits. */
struct path scratch_folder(void);
struct path path_in(const struct path *folder, const char *name);

#define assert_ok(call) assert_string_equal((call) < 0 ? error_last()->message : "ok", "ok")

/* Checks the result of a call, and that its message has `part` in it. */
#define assert_fails(call, errnum, part) check_failure(call, errnum, part, __FILE__, __LINE__)
void check_failure(int result, int errnum, const char *part, const char *file, int line);
