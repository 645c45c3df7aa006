/*
 * The one error convention. A function that can fail returns a negative errno, or NULL if it
 * returns a pointer, and leaves a message for the user with the calling thread. The message names
 * the place and the cause, starts in lower case and has no full stop.
 *
 * EINVAL is kept for a bad job or bad usage, which `weir` reports with exit status 2.
 */
#pragma once

#include <errno.h>

#include "base/export.h"
#include "base/macros.h"

enum { ERROR_MESSAGE_MAX = 2048 };

/* An error as a value, to keep it across clean-up or to hand it to another thread. */
struct error {
    int code; /* negative, or 0 for none */
    char message[ERROR_MESSAGE_MAX];
};

/* The calling thread's latest error. */
const struct error *error_last(void);

EXPORTED void error_record(int errnum, const char *format, ...) PRINTF_LIKE(2, 3);
void error_record_errno(const char *format, ...) PRINTF_LIKE(1, 2);
void error_prefix(const char *format, ...) PRINTF_LIKE(1, 2);

/* The code of the latest error: what to return after a callee returned NULL. */
static inline int error_code(void)
{
    int code = error_last()->code;
    return code < 0 ? code : -EIO;
}

/* Each of these records an error and yields its negative code: `return error_set(...)`. */
#define error_set(errnum, ...)             \
    __extension__({                        \
        error_record(errnum, __VA_ARGS__); \
        -(errnum);                         \
    })
#define error_no_memory() error_set(ENOMEM, "out of memory")
/* Appends ": " and the text of errno. The system's EINVAL becomes EIO. */
#define error_errno(...) (error_record_errno(__VA_ARGS__), error_code())
/* Puts a place and ": " in front of the latest message. */
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_code())

/* Makes a kept error the latest again. */
int error_raise(const struct error *error);

/* Gives the latest error another code, and yields that. */
int error_recode(int errnum);

/* Returns from the calling function if `call` fails. Only where there is nothing to undo. */
#define TRY(call)            \
    do {                     \
        int tried_ = (call); \
        if (tried_ < 0)      \
            return tried_;   \
    } while (0)
