/*
 * The one small thing in a state folder that changes in place: a libpmemobj pool that says whose
 * folder this is and which snapshots it holds. Its contents are replaced whole, by one atomic
 * publish. An open catalog locks the folder.
 */
#pragma once

#include "recovery/contents.h"

struct catalog;

/* A folder in a node's that is there for as long as an import into it is unfinished. */
#define IMPORT_DRAFT "import"

/* 1 or 0; or an error, also if there is none although the folder shows that there should be. */
int catalog_exists(const char *folder);

/* Creates the catalog if there is none. */
struct catalog *catalog_open(const char *folder, struct catalog_contents *contents);
void catalog_close(struct catalog *catalog);

int catalog_save(struct catalog *catalog, const struct catalog_contents *contents);

/*
 * Reads a private copy, and so needs neither the folder's lock nor the right to write. libpmemobj
 * refuses that in a process that has the catalog open.
 */
int catalog_peek(const char *folder, struct catalog_contents *contents);
