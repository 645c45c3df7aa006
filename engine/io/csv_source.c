/* The filesystem connector as a source. Each CSV file is a partition, and a chunk is some bytes. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/io/csv_files.h"
#include "engine/io/csv_header.h"
#include "engine/io/csv_index.h"
#include "engine/runtime/worker.h"

/* Before a chunk, for the start of its first row. */
enum { HEADROOM = 4096 };

struct csv_decoder {
    struct decoder decoder;
    struct fileio *io;
    const struct csv_file *file; /* that `read.fd` is open on */
    struct transfer read;
    bool loading;
    struct buffer text; /* the chunk is at HEADROOM */

    /* In the chunk: its first newline, and where its rows end if that newline ends a row. */
    size_t first_line, guessed_end;
    char *rows; /* the whole ones, from the carry on */
    size_t rows_length;
    uint64_t rows_offset; /* in the file */
    struct csv_index index;
};

static struct csv_decoder *from_decoder(struct decoder *decoder)
{
    return CONTAINER_OF(decoder, struct csv_decoder, decoder);
}

static void close_file(struct csv_decoder *self)
{
    if (self->file)
        close(self->read.fd);
    self->file = NULL;
}

static int start_reading(struct csv_decoder *self, const struct claim *claim)
{
    const struct csv_file *file = claim->partition->detail;
    if (self->file != file) {
        close_file(self);
        self->read.fd = open(file->path, O_RDONLY | O_CLOEXEC);
        if (self->read.fd < 0)
            return error_errno("cannot read %s", file->path);
        self->file = file;
        if (sighting_is_replaced(&file->sighting, self->read.fd))
            return error_set(ESTALE, "%s was replaced while the job ran", file->path);
    }
    char *text = buffer_room(&self->text, HEADROOM + claim->length + 1 + CSV_PADDING);
    if (!text)
        return error_code();
    self->read = (struct transfer){ self->read.fd, .at = text + HEADROOM, .left = claim->length,
                                    .offset = claim->offset };
    fileio_start(self->io, &self->read);
    return 0;
}

/* Done before the split turn, which then has only the first line to look at. */
static void guess_end(struct csv_decoder *self, size_t length)
{
    const char *chunk = self->text.data + HEADROOM, *newline = memchr(chunk, '\n', length);
    self->first_line = newline ? (size_t)(newline + 1 - chunk) : 0;
    struct str rest = { chunk + self->first_line, newline ? length - self->first_line : 0 };
    self->guessed_end = self->first_line + csv_whole_rows(rest, self->file->dialect);
}

static int load(struct decoder *decoder, const struct claim *claim)
{
    struct csv_decoder *self = from_decoder(decoder);
    if (!self->loading)
        TRY(start_reading(self, claim));
    self->loading = self->read.busy;
    if (self->loading)
        return false;
    errno = self->read.failure;
    if (errno == ENODATA)
        return error_set(ENODATA, "%s became shorter while it was read", self->file->path);
    if (errno)
        return error_errno("cannot read %s", self->file->path);
    csv_file_translate(self->file, self->text.data + HEADROOM, claim->length);
    guess_end(self, claim->length);
    return true;
}

static int prepend(struct csv_decoder *self, const struct buffer *carry, size_t chunk_length)
{
    size_t before = MAX(carry->length, HEADROOM);
    char *text = buffer_room(&self->text, before + chunk_length + 1 + CSV_PADDING);
    if (!text)
        return error_code();
    if (before > HEADROOM)
        memmove(text + before, text + HEADROOM, chunk_length);
    self->rows = text + before - carry->length;
    if (carry->length)
        memcpy(self->rows, carry->data, carry->length);
    return 0;
}

static size_t find_end(const struct csv_decoder *self, size_t carried, size_t length)
{
    if (!self->first_line)
        return 0;
    struct str first = { self->rows, carried + self->first_line };
    if (csv_first_row(first, self->file->dialect))
        return carried + self->guessed_end;
    return csv_whole_rows((struct str){ self->rows, length }, self->file->dialect);
}

static int split(struct decoder *decoder, const struct claim *claim, struct position *end)
{
    struct csv_decoder *self = from_decoder(decoder);
    struct buffer *carry = &claim->partition->carry;
    size_t carried = carry->length, length = carried + claim->length;
    self->rows_offset = claim->offset - carried;
    self->index.starts.length = 0;
    if (carried > CSV_ROW_BYTES_MAX)
        return error_set(ERROR_BAD_ROW,
                         "the row is over the limit of 16 MiB; is a quote unclosed?");
    TRY(prepend(self, carry, claim->length));
    if (claim->offset + claim->length == claim->partition->size) {
        buffer_free(carry);
        self->rows_length = length;
        if (length && self->rows[length - 1] != '\n')
            self->rows[self->rows_length++] = '\n';
        end->offset = claim->partition->size;
        return 0;
    }
    self->rows_length = find_end(self, carried, length);
    carry->length = 0;
    buffer_append(carry, self->rows + self->rows_length, length - self->rows_length);
    end->offset = self->rows_offset + self->rows_length;
    return buffer_check(carry);
}

/* Before decode(), which rewrites the rows. The header counts with the first of them. */
static int digest(struct decoder *decoder, const struct claim *claim, struct position *end)
{
    struct csv_decoder *self = from_decoder(decoder);
    const struct csv_file *file = self->file;
    struct str rows = { self->rows, end->offset - self->rows_offset };
    if (csv_file_digest(file, self->read.fd, rows, self->rows_offset, &end->digest) < 0)
        return error_wrap("%s", file->path);
    bool is_last = end->offset == claim->partition->size;
    if (self->rows_offset == file->first_row && (rows.length || is_last))
        end->digest += file->header_digest;
    return 0;
}

static int decode(struct decoder *decoder, const struct claim *claim, struct run *run)
{
    (void)claim;
    struct csv_decoder *self = from_decoder(decoder);
    int result = csv_index_rows(&self->index, self->rows, self->rows_length, self->file->dialect,
                                self->file->fields);
    self->index.batch.field_of = self->file->field_of;
    run->input = &self->index.batch;
    run->rows = self->index.rows;
    return result;
}

/* Chunks do not know their line numbers, so an error reads the file again up to its row. */
static uint64_t line_at(const struct csv_file *file, int fd, uint64_t offset)
{
    char block[1 << 16];
    uint64_t line = 1;
    for (uint64_t at = 0; at < offset; at += sizeof block) {
        size_t length = MIN(offset - at, sizeof block);
        if (transfer_now(&(struct transfer){ fd, .at = block, .left = length, .offset = at }))
            break;
        csv_file_translate(file, block, length);
        for (const char *p = block; (p = memchr(p, '\n', length - (size_t)(p - block))); p++)
            line++;
    }
    return line;
}

static void locate(struct decoder *decoder, const struct claim *claim, uint32_t row)
{
    (void)claim;
    struct csv_decoder *self = from_decoder(decoder);
    uint64_t offset = self->rows_offset + csv_row_start(&self->index, row);
    error_prefix("%s:%" PRIu64, self->file->path, line_at(self->file, self->read.fd, offset));
}

static void close_decoder(struct decoder *decoder)
{
    struct csv_decoder *self = from_decoder(decoder);
    close_file(self);
    buffer_free(&self->text);
    csv_index_free(&self->index);
    free(self);
}

static struct decoder *open_decoder(struct source *source, struct worker *worker)
{
    (void)source;
    struct csv_decoder *self = malloc(sizeof *self);
    if (!self) {
        error_no_memory();
        return NULL;
    }
    *self = (struct csv_decoder){ .decoder = { load, split, digest, decode, locate, close_decoder },
                                  .io = &worker->io };
    return &self->decoder;
}

const struct connector_ops csv_connector = { csv_list_files, open_decoder };
