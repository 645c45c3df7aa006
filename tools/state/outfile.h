/* Where an archive goes. A new file is private, and gets its name only once it is durable. */
#pragma once

#include <stdio.h>

#include "base/files.h"

struct outfile {
    FILE *file;
    const char *name;
    struct path draft; /* empty for standard output, a pipe or a device */
};

/* `path` is NULL for standard output. It is to be closed even after a failure. */
int outfile_open(struct outfile *out, const char *path);
int outfile_finish(struct outfile *out);
/* Removes a file that was not finished. */
void outfile_close(struct outfile *out);
