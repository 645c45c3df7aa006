/*
 * A table's CSV files as partitions. A restart takes an unfinished file at its present length, so
 * that a bad row can be mended, and makes sure that the last bytes read are still where they were.
 */
#pragma once

#include "engine/io/source.h"

/* Each unfinished partition's `detail` becomes a struct csv_file. */
int csv_list_files(struct source *source);

/* Stored format: how many bytes at the end of `text` it covers, and their hash; 0 for none. */
uint64_t csv_seal(const char *text, size_t length);
