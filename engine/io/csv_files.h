/*
 * A table's CSV files as partitions. A restart makes sure that all it had read of each file is
 * still there, and takes the rest of an unfinished one as it now is, so a bad row can be mended.
 * It changes nothing but the source's pages.
 */
#pragma once

#include "engine/io/source.h"

/* Each unfinished partition's `detail` becomes a struct csv_file. */
int csv_list_files(struct source *source);
