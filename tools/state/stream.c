#include "tools/state/stream.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "blocks and pages are written as they are");
_Static_assert(sizeof(struct snapshot_block) == 4800 && sizeof(struct space_name) == 16,
               "a change to these needs a new ARCHIVE_VERSION");

/* A transfer that takes the archive for text changes the first byte or the line ending. */
static const char MAGIC[8] = { '\x89', 'W', 'e', 'i', 'r', '\r', '\n', '\0' };

struct preamble {
    char magic[sizeof MAGIC];
    uint64_t version;
};

static const size_t BODY_BYTES[] = {
    [BLOCK_SNAPSHOT] = sizeof(struct snapshot_block),
    [BLOCK_NODE] = sizeof(struct node_block),
    [BLOCK_SPACE] = sizeof(struct space_name),
    [BLOCK_PAGE] = sizeof(struct page_block),
    [BLOCK_END] = 0,
};

static size_t length_of(const struct block *block)
{
    return sizeof block->kind + BODY_BYTES[block->kind];
}

static void add_to_checksum(struct stream *stream, const void *bytes, size_t length)
{
    stream->checksum = XXH3_64bits_withSeed(bytes, length, stream->checksum);
}

static int put(struct stream *stream, const void *bytes, size_t length)
{
    stream->offset += length;
    if (fwrite(bytes, 1, length, stream->file) != length)
        return error_errno("cannot write %s", stream->name);
    return 0;
}

int stream_write_preamble(struct stream *stream)
{
    struct preamble preamble = { .version = ARCHIVE_VERSION };
    memcpy(preamble.magic, MAGIC, sizeof MAGIC);
    add_to_checksum(stream, &preamble, sizeof preamble);
    return put(stream, &preamble, sizeof preamble);
}

int stream_write(struct stream *stream, enum block_kind kind)
{
    struct block *block = &stream->block;
    block->kind = kind;
    add_to_checksum(stream, block, length_of(block));
    TRY(put(stream, block, length_of(block)));
    return put(stream, &stream->checksum, sizeof stream->checksum);
}

static int take(struct stream *stream, void *bytes, size_t length)
{
    size_t got = fread(bytes, 1, length, stream->file);
    stream->offset += got;
    if (got == length)
        return 0;
    if (ferror(stream->file))
        return error_errno("cannot read %s", stream->name);
    if (!stream->offset)
        return error_set(EBADMSG, "%s is empty", stream->name);
    return error_set(EBADMSG, "%s is truncated: it ends after %" PRIu64 " bytes", stream->name,
                     stream->offset);
}

int stream_read_preamble(struct stream *stream)
{
    struct preamble preamble;
    int result = take(stream, &preamble, sizeof preamble);
    if (memcmp(preamble.magic, MAGIC, MIN(stream->offset, sizeof MAGIC)) != 0)
        return error_set(EBADMSG,
                         "%s is not an archive as weir state export writes it; if it is "
                         "compressed, unpack it first",
                         stream->name);
    TRY(result);
    if (preamble.version > ARCHIVE_VERSION)
        return error_set(EBADMSG,
                         "%s is damaged, or from a later Weir: it has archive version %" PRIu64
                         ", and this one reads up to %d",
                         stream->name, preamble.version, ARCHIVE_VERSION);
    add_to_checksum(stream, &preamble, sizeof preamble);
    return 0;
}

int stream_damaged(const struct stream *stream)
{
    return error_set(EBADMSG, "%s is damaged in the block at byte %" PRIu64, stream->name,
                     stream->block_at);
}

int stream_read(struct stream *stream)
{
    struct block *block = &stream->block;
    uint64_t checksum;
    stream->block_at = stream->offset;
    TRY(take(stream, &block->kind, sizeof block->kind));
    if (block->kind < BLOCK_SNAPSHOT || block->kind > BLOCK_END)
        return stream_damaged(stream);
    TRY(take(stream, &block->page, BODY_BYTES[block->kind]));
    TRY(take(stream, &checksum, sizeof checksum));
    add_to_checksum(stream, block, length_of(block));
    if (checksum != stream->checksum)
        return stream_damaged(stream);
    if (block->kind == BLOCK_END && fgetc(stream->file) != EOF)
        return error_set(EBADMSG, "%s goes on after the archive's end, at byte %" PRIu64,
                         stream->name, stream->offset);
    return 0;
}
