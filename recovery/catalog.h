/*
 * The one small thing in a state folder that changes in place: a libpmemobj pool that says whose
 * folder this is and which snapshots it holds. Its contents are replaced whole, by one atomic
 * publish. An open catalog locks the folder.
 */
#pragma once

#include <stdint.h>

#include "recovery/record.h"
#include "recovery/tree.h"

/* Of everything in a state folder: docs/state.md describes it. */
enum { FORMAT_VERSION = 1 };

struct job_identity {
    uint64_t job; /* a hash of what it computes */
    uint32_t node, node_count;
};

/* Stored format. */
struct catalog_contents {
    uint64_t version; /* 0 in a new catalog; first in every version */
    struct job_identity identity;
    uint64_t folder_id; /* random */
    uint64_t members;   /* a hash of the folder ids of all nodes */
    uint64_t incarnation;
    struct commit_record commit; /* the newest that this node knows of */
    struct tree committed;       /* this node's part of it */
    struct snapshot_id prepared_id;
    struct tree prepared; /* a later part, which another node may know to be committed */
};

struct catalog;

/* Creates the catalog if there is none. */
struct catalog *catalog_open(const char *folder, struct catalog_contents *contents);
void catalog_close(struct catalog *catalog);

int catalog_save(struct catalog *catalog, const struct catalog_contents *contents);
