/* An agent's folder, which is also its working directory. sandbox.h names what is in it. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/files.h"

struct scratch {
    struct path path; /* empty until it is made */
    bool own_disk;
};

/* Makes a new folder in `parent`, or in the temporary folder for NULL, and goes there. */
int scratch_open(struct scratch *scratch, const char *parent, const char *label);
int scratch_close(struct scratch *scratch, bool keep);

/*
 * Gives the state a file system that only this agent and its node see, if that changes nothing
 * else: the folder is on tmpfs anyway, and the system allows a mount namespace.
 */
void scratch_own_disk(struct scratch *scratch);

/* Takes all free room from that file system, or gives it back. Returns 0 if there is none. */
int scratch_fill(struct scratch *scratch, bool full);

int scratch_write(const char *name, const char *text);

/* Links to a folder of another agent's, which may be on another host. */
int scratch_link_shared(const char *folder);

/* Removes a folder with all that is in it, if it is there. */
int scratch_remove(const char *folder);

/* Appends the committed files of a sink. */
int scratch_read_output(int sink, struct buffer *rows);
