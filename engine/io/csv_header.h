/* The start of a CSV file: whether it has a header, and which field each column is. */
#pragma once

#include "base/arena.h"
#include "engine/io/listing.h"
#include "engine/plan/table.h"

struct csv_file {
    const char *path;
    uint64_t first_row; /* its offset */
    uint32_t fields;
    uint32_t *field_of; /* for each physical column */
};

/* Looks at the first row. The result is in `arena`; or NULL. */
struct csv_file *csv_file_probe(const struct table *table, const struct listed_file *listed,
                                struct arena *arena);
