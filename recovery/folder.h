/* The nodes' folders under --state, by their names alone. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "base/files.h"

/* STATE/node-NAME; or STATE/NAME, if the name starts that way. */
int folder_of_node(struct path *path, const char *state, const char *name);
bool folder_name_is_a_nodes(const char *name);

/* Calls `visit` with each name but "." and "..", in order, until it fails. */
int folder_each(const char *folder, int (*visit)(void *context, const char *name), void *context);

/* A node that was killed a moment ago may still hold its locks. */
#define LOCK_PATIENCE (2 * NS_PER_SECOND)

/* Returns a descriptor that holds the lock until it is closed; -EBUSY after LOCK_PATIENCE. */
int folder_lock(const char *folder);

/* For reports: it does not wait, so it may see a node that is dying. */
bool folder_is_locked(const char *folder);

/* Whether Weir makes files of this name in a node's folder. */
bool folder_file_is_ours(const char *name);

/* Deletes those files, the catalog last, and then the folder if nothing else is in it. */
int folder_clear(const char *folder);
