#include "engine/io/csv_index.h"

#include "engine/io/csv_tidy.h"
#include "engine/runtime/pipeline.h"
#include "engine/value/text.h"
#include "engine/value/utf8.h"

/* If the newlines are just the ends of every `fields` fields, the scan's result is the index. */
static bool is_rectangle(const struct csv_batch *batch, struct csv_found found)
{
    if (batch->fields < 2 || found.ends != found.newlines * batch->fields)
        return false; /* with one field, a blank line would pass for a row */
    bool all = true;
    for (size_t i = batch->fields - 1; i < found.ends; i += batch->fields)
        all &= batch->text[batch->ends[i]] == '\n';
    return all;
}

static bool needs_rewriting(const char *text, size_t length, struct csv_dialect dialect)
{
    return memchr(text, '\r', length) || (dialect.quote && memchr(text, dialect.quote, length));
}

int csv_index_rows(struct csv_index *index, char *text, size_t length, struct csv_dialect dialect,
                   uint32_t fields)
{
    index->rows = 0;
    index->starts.length = 0;
    uint32_t *ends = (uint32_t *)buffer_room(&index->ends, (1 + length + CSV_PADDING) * 4);
    if (!ends)
        return error_code();
    *ends++ = UINT32_MAX;
    index->batch = (struct csv_batch){ text, ends, fields, NULL };
    memset(text + length, 0, CSV_PADDING);
    struct csv_found found = csv_best_scanner()->scan(text, length, dialect, ends);

    size_t valid = found.unusual ? utf8_valid_length((struct str){ text, length }) : length;
    if (valid < length || (found.unusual && needs_rewriting(text, length, dialect)) ||
        !is_rectangle(&index->batch, found))
        return csv_tidy(index, &(struct csv_untidy){ text, length, valid, ends, dialect });
    index->rows = (uint32_t)found.newlines;
    return 0;
}

size_t csv_row_start(const struct csv_index *index, uint32_t row)
{
    if (index->starts.length)
        return ((const uint32_t *)index->starts.data)[row];
    return row ? index->batch.ends[(size_t)row * index->batch.fields - 1] + 1 : 0;
}

void csv_index_free(struct csv_index *index)
{
    buffer_free(&index->ends);
    buffer_free(&index->starts);
}

/* What follows the quoted field that opens at `at`; or `end`. */
static const char *skip_quoted(const char *at, const char *end, char quote)
{
    do {
        at = memchr(at + 1, quote, (size_t)(end - at - 1));
        at = at ? at + 1 : end;
    } while (at < end && *at == quote);
    return at;
}

static size_t find_row_end(struct str text, struct csv_dialect dialect, bool last)
{
    const char *end = text.bytes + text.length;
    size_t found = 0;
    for (const char *at = text.bytes; at < end && (last || !found);) {
        const char *quote = dialect.quote ? memchr(at, dialect.quote, (size_t)(end - at)) : NULL;
        size_t bare = (size_t)((quote ?: end) - at);
        const char *newline = last ? memrchr(at, '\n', bare) : memchr(at, '\n', bare);
        if (newline)
            found = (size_t)(newline + 1 - text.bytes);
        if (!quote)
            break;
        bool opens = quote == text.bytes || quote[-1] == dialect.delimiter || quote[-1] == '\n';
        at = opens ? skip_quoted(quote, end, dialect.quote) : quote + 1;
    }
    return found;
}

size_t csv_first_row(struct str text, struct csv_dialect dialect)
{
    return find_row_end(text, dialect, false);
}

size_t csv_whole_rows(struct str text, struct csv_dialect dialect)
{
    return find_row_end(text, dialect, true);
}

enum { SHOWN_MAX = 64 };

int csv_bad_value(uint32_t field, const char *column, const char *type, struct str text)
{
    char shown[SHOWN_MAX];
    text_excerpt(text, shown, sizeof shown);
    return error_set(ERROR_BAD_ROW, "column %u (%s): '%s' is not a valid %s", field + 1, column,
                     shown, type);
}

int csv_bad_null(uint32_t field, const char *column, struct str text)
{
    char shown[SHOWN_MAX];
    text_excerpt(text, shown, sizeof shown);
    return error_set(ERROR_BAD_ROW, "column %u (%s): '%s' is NULL, which this column cannot be",
                     field + 1, column, shown);
}
