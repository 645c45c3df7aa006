/*
 * The files of a table, in order of name. A job's input is fixed when it starts: the listing is
 * part of its state, so that a restart numbers the files alike and reads the same bytes.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/notice.h"
#include "state/space.h"

struct listed_file {
    const char *path;
    uint64_t size;
};

struct listing {
    struct listed_file *files;
    size_t count;
};

/*
 * Loads the listing from `stored`; if that is blank, lists `path` and stores the result. In a
 * folder and those under it, names that start with a dot or an underscore are left out.
 */
int listing_open(struct listing *listing, const char *path, struct space *stored,
                 struct arena *arena, const struct notices *notices);

/* Fails if a file that is still to be read has gone or become shorter. */
int listing_check(const struct listed_file *file);
