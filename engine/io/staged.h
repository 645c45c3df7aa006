/*
 * Output files that wait for a commit. Their names start with a dot, and publishing takes it off.
 * That can be repeated, and by any node that sees the folder.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Stored format. A file sink's space has a count, and then that many of these. */
struct staged_file {
    uint64_t length; /* 0 for no file */
    char name[88];   /* with its dot */
};

/* How the names of one node's files of one sink start. The incarnation comes next. */
struct staged_prefix {
    char text[32];
};

struct staged_prefix staged_prefix(uint64_t writer, uint64_t sink);

int staged_publish(const char *folder, const struct staged_file *files, size_t count);

/* Whether the file is in the folder under either name: 1, 0 or an error. */
int staged_is_visible(const char *folder, const struct staged_file *file);

/* Deletes the unpublished files with this prefix, of incarnations before `before`. */
int staged_discard(const char *folder, const char *prefix, uint64_t before);
