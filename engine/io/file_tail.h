/* One worker's end of a file sink. It writes one buffer while the pipeline fills the next. */
#pragma once

#include "engine/io/staged.h"
#include "engine/runtime/stage.h"

/* A file is FOLDER/PREFIX INCARNATION-SNAPSHOT-WORKER.EXTENSION, by the snapshot that commits it.
 */
struct file_names {
    const char *folder, *prefix, *extension;
    uint64_t incarnation, snapshot;
};

/* At each barrier the finished file is put in `*staged`. */
struct tail *file_tail_open(const struct file_names *names, struct worker *worker,
                            struct staged_file *staged);
