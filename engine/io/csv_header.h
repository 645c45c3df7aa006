/* What the start of a CSV file tells: how it was saved, and which field each column is. */
#pragma once

#include "base/arena.h"
#include "engine/io/csv_scan.h"
#include "engine/io/listing.h"
#include "engine/io/sighting.h"
#include "engine/plan/table.h"
#include "engine/value/str.h"

struct csv_file {
    const char *path;
    uint64_t first_row;     /* its offset */
    uint64_t header_digest; /* of all before that */
    uint32_t fields;
    uint32_t *field_of; /* for each physical column */
    struct csv_dialect dialect;
    bool ends_lines_with_cr; /* alone */
    struct sighting sighting;
};

/* Gives some bytes of the file, which were just read, the usual line ends. */
void csv_file_translate(const struct csv_file *file, char *bytes, size_t length);

/* The digest of some translated text as it is in the file, which is open as `fd`. */
int csv_file_digest(const struct csv_file *file, int fd, struct str text, uint64_t offset,
                    uint64_t *digest);

/* Looks at the first row. The result is in `arena`; or NULL. */
struct csv_file *csv_file_probe(const struct table *table, const struct listed_file *listed,
                                struct arena *arena);
