#include "engine/io/csv_header.h"

#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include "engine/io/csv_index.h"
#include "engine/io/digest.h"
#include "engine/io/fileio.h"
#include "engine/runtime/pipeline.h"
#include "engine/value/scan.h"

#define NO_FIELD UINT32_MAX

struct probe {
    const struct table *table;
    struct csv_file *file;
    struct buffer text;
    size_t start, length; /* of the first row */
    struct buffer row;    /* a copy of it, which the index rewrites */
    struct csv_index index;
};

static bool starts_with(struct str text, struct str prefix)
{
    return text.length >= prefix.length && memcmp(text.bytes, prefix.bytes, prefix.length) == 0;
}

static int check_encoding(struct str text)
{
    if (starts_with(text, STR("\x1f\x8b")) || starts_with(text, STR("PK\3\4")) ||
        starts_with(text, STR("\x28\xb5\x2f\xfd")))
        return error_set(ERROR_BAD_ROW, "the file is compressed, or a workbook; save it as CSV");
    if (starts_with(text, STR("\xff\xfe")) || starts_with(text, STR("\xfe\xff")) ||
        memchr(text.bytes, 0, MIN(text.length, 2)))
        return error_set(ERROR_BAD_ROW, "the file is UTF-16, or not text; save it as UTF-8");
    return 0;
}

void csv_file_translate(const struct csv_file *file, char *bytes, size_t length)
{
    for (size_t i = 0; file->ends_lines_with_cr && i < length; i++)
        if (bytes[i] == '\r')
            bytes[i] = '\n';
}

int csv_file_digest(const struct csv_file *file, int fd, struct str text, uint64_t offset,
                    uint64_t *digest)
{
    if (file->ends_lines_with_cr) /* translation has lost which line ends were which */
        return digest_file(fd, text.length, offset, digest);
    *digest = digest_bytes(text.bytes, text.length, offset);
    return 0;
}

/* Whether the first line ends so. A CR that is the last byte at hand may be half of a CRLF. */
static bool ends_with_cr_alone(struct str text, char quote)
{
    bool quoted = false;
    for (size_t i = 0; i + 1 < text.length && (quoted || text.bytes[i] != '\n'); i++) {
        quoted ^= quote && text.bytes[i] == quote;
        if (!quoted && text.bytes[i] == '\r' && text.bytes[i + 1] != '\r')
            return text.bytes[i + 1] != '\n';
    }
    return false;
}

static int read_start(struct probe *p, int fd, size_t length, bool whole)
{
    p->text.length = 0;
    char *text = buffer_room(&p->text, length + 1 + CSV_PADDING);
    if (!text)
        return error_code();
    errno = transfer_now(&(struct transfer){ .fd = fd, .at = text, .left = length });
    if (errno)
        return error_errno("cannot read it");
    TRY(check_encoding((struct str){ text, length }));
    p->file->ends_lines_with_cr =
        ends_with_cr_alone((struct str){ text, length }, p->file->dialect.quote);
    csv_file_translate(p->file, text, length);
    text[length] = '\n';
    text[length + whole] = '\0';
    p->start = starts_with((struct str){ text, length }, STR("\xef\xbb\xbf")) ? 3 : 0;
    const char *last_blank = memrchr(text + p->start, '\n', strspn(text + p->start, " \r\n"));
    if (last_blank)
        p->start = (size_t)(last_blank + 1 - text);
    p->length =
        csv_first_row((struct str){ text + p->start, length + whole - p->start }, p->file->dialect);
    return 0;
}

/* Leaves `length` 0 if there is no whole row; reading the file will then say why. */
static int find_first_row(struct probe *p, int fd, const struct listed_file *listed)
{
    int result = 0;
    bool whole = false;
    for (size_t want = 4096; !result && !p->length && !whole && want <= CSV_ROW_BYTES_MAX;
         want *= 8) {
        whole = want >= listed->size;
        result = read_start(p, fd, MIN(want, listed->size), whole);
    }
    return result;
}

static bool same_word(struct str text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.bytes, word, text.length) == 0;
}

/* An exact spelling wins over one that differs in case or in the space around it. */
static int find_field(const struct probe *p, const char *name, uint32_t *found)
{
    const struct csv_batch *batch = &p->index.batch;
    *found = NO_FIELD;
    for (int exact = true; exact >= 0 && *found == NO_FIELD; exact--) {
        for (uint32_t field = 0; field < batch->fields; field++) {
            struct str text = csv_field(batch, 0, field);
            if (exact ? !str_equal(text, (struct str){ name, strlen(name) })
                      : !same_word(scan_trim(text), name))
                continue;
            if (*found != NO_FIELD)
                return error_set(ERROR_BAD_ROW, "the header names the column '%s' twice", name);
            *found = field;
        }
    }
    return 0;
}

static bool could_be_a_value(const struct probe *p, struct str text)
{
    const char *const words[] = { "",    "true",     "false",
                                  "NaN", "Infinity", p->table->file.null_literal ?: "" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (same_word(scan_trim(text), words[i]))
            return true;
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] >= '0' && text.bytes[i] <= '9')
            return true;
    return false;
}

/* A value may happen to be a column's name, so a few names do not make a header by themselves. */
static bool looks_like_a_header(const struct probe *p, int named)
{
    const struct table *table = p->table;
    if (named == 0)
        return false;
    if (named * 2 > table->physical_count || p->index.batch.fields != p->file->fields)
        return true;
    for (int i = 0; i < table->physical_count; i++)
        if (table->columns[i].type.kind != TYPE_STRING &&
            !could_be_a_value(p, csv_field(&p->index.batch, 0, (uint32_t)i)))
            return true;
    return false;
}

static void match_by_position(const struct probe *p)
{
    for (uint32_t i = 0; i < p->file->fields; i++)
        p->file->field_of[i] = i;
}

static int read_header(struct probe *p)
{
    const struct table *table = p->table;
    bool declared = table->file.header == CSV_HEADER_PRESENT;
    const char *missing = NULL;
    int named = 0, twice = 0;
    for (int i = 0; i < table->physical_count; i++) {
        twice = find_field(p, table->columns[i].name, &p->file->field_of[i]) ?: twice;
        if (p->file->field_of[i] != NO_FIELD)
            named++;
        else if (!missing)
            missing = table->columns[i].name;
    }
    if (!missing) {
        p->file->first_row += p->length;
        p->file->fields = p->index.batch.fields;
        return twice;
    }
    match_by_position(p);
    if (declared && p->index.batch.fields == p->file->fields)
        p->file->first_row += p->length;
    else if (declared || looks_like_a_header(p, named))
        return error_set(ERROR_BAD_ROW,
                         "the header has no column '%s'; rename it in the table, or match by "
                         "position with 'csv.header' = 'true' ('false' if this row is data)",
                         missing);
    return 0;
}

static bool has_fields(struct probe *p)
{
    p->row.length = 0;
    buffer_append(&p->row, p->text.data + p->start, p->length);
    return buffer_room(&p->row, CSV_PADDING) &&
           csv_index_rows(&p->index, p->row.data, p->length, p->file->dialect, 0) == 0 &&
           p->index.rows;
}

/*
 * Spreadsheets save "CSV" with semicolons or tabs. Those are tried only where commas cannot be
 * right, because they give one field for several columns.
 */
static bool split_first_row(struct probe *p)
{
    struct csv_dialect *dialect = &p->file->dialect;
    bool good = has_fields(p);
    if (dialect->delimiter != ',' || p->file->fields == 1 || (good && p->index.batch.fields > 1))
        return good;
    for (const char *other = ";\t"; *other; other++) {
        dialect->delimiter = *other;
        if (*other != dialect->quote && has_fields(p) && p->index.batch.fields >= p->file->fields)
            return true;
    }
    dialect->delimiter = ',';
    return has_fields(p);
}

static int examine(struct probe *p, int fd, const struct listed_file *listed)
{
    match_by_position(p);
    if (find_first_row(p, fd, listed) < 0)
        return error_wrap("%s", listed->path);
    p->file->first_row = p->start;
    /* A first row that is malformed is read as data, and is refused there with its place. */
    if (!p->length || !split_first_row(p) || p->table->file.header == CSV_HEADER_ABSENT)
        return buffer_check(&p->row);
    return read_header(p) < 0 ? error_wrap("%s:1", listed->path) : 0;
}

static int digest_header(struct probe *p, int fd, const struct listed_file *listed)
{
    struct csv_file *file = p->file;
    file->first_row = MIN(file->first_row, listed->size); /* a header may lack its line end */
    struct str header = { p->text.data, file->first_row };
    if (csv_file_digest(file, fd, header, 0, &file->header_digest) < 0)
        return error_wrap("%s", listed->path);
    return 0;
}

static int open_and_examine(struct probe *p, const struct listed_file *listed)
{
    int fd = open(listed->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno("%s: cannot open it", listed->path);
    int result = examine(p, fd, listed);
    if (result == 0)
        result = digest_header(p, fd, listed);
    close(fd);
    return result;
}

struct csv_file *csv_file_probe(const struct table *table, const struct listed_file *listed,
                                struct arena *arena)
{
    struct probe p = { table, .file = ARENA_NEW(arena, struct csv_file, 1) };
    uint32_t *field_of = ARENA_NEW(arena, uint32_t, table->physical_count);
    if (!p.file || !field_of)
        return NULL;
    *p.file = (struct csv_file){ .path = listed->path,
                                 .fields = (uint32_t)table->physical_count,
                                 .field_of = field_of,
                                 .dialect = { table->file.delimiter, table->file.quote } };
    int result = open_and_examine(&p, listed);
    buffer_free(&p.text);
    buffer_free(&p.row);
    csv_index_free(&p.index);
    return result < 0 ? NULL : p.file;
}
