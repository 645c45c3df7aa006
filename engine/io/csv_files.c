#include "engine/io/csv_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/hash.h"
#include "engine/io/csv_header.h"
#include "engine/io/fileio.h"

enum { SEALED_MAX = 0xff };

uint64_t csv_seal(const char *text, size_t length)
{
    size_t sealed = MIN(length, SEALED_MAX);
    return sealed ? XXH3_64bits(text + length - sealed, sealed) << 8 | sealed : 0;
}

static int check_seal(const struct csv_file *file, struct position position)
{
    char bytes[SEALED_MAX];
    size_t length = position.seal & SEALED_MAX;
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno("cannot read %s", file->path);
    int failure = transfer_now(
        &(struct transfer){ fd, .at = bytes, .left = length, .offset = position.offset - length });
    close(fd);
    errno = failure;
    if (failure && failure != ENODATA)
        return error_errno("cannot read %s", file->path);
    if (!failure)
        csv_file_translate(file, bytes, length);
    if (failure || csv_seal(bytes, length) != position.seal)
        return error_set(ESTALE,
                         "%s has changed in its first %" PRIu64 " bytes, which the job has "
                         "already read; put them back, or start afresh",
                         file->path, position.offset);
    return 0;
}

static int open_partition(struct source *source, struct partition *partition, const char *path)
{
    struct position *position = &partition->stamped;
    struct stat status;
    if (stat(path, &status) < 0)
        return error_errno("cannot read %s", path);
    struct listed_file now = { path, (uint64_t)status.st_size };
    struct csv_file *file = csv_file_probe(source->config.table, &now, &source->arena);
    if (!file)
        return error_code();
    if (position->seal)
        TRY(check_seal(file, *position));
    else /* with no rows it still gets a chunk, of no bytes, which finishes it */
        position->offset = MIN(file->first_row, now.size);
    if (now.size != partition->size)
        notice(source->config.notices, "the length of %s has changed; it is read to its new end",
               path);
    partition->size = now.size;
    partition->detail = file;
    return 0;
}

/* A finished file may be gone. */
static void announce_growth(const struct source *source, const char *path, uint64_t read)
{
    struct stat status;
    if (stat(path, &status) == 0 && (uint64_t)status.st_size > read)
        notice(source->config.notices, "%s has grown since it was finished; the rest is not read",
               path);
}

static int add_file(struct source *source, const struct listed_file *listed)
{
    struct partition *partition;
    for (const char *at = listed->path; *at; at++)
        source->digest = hash_step(source->digest, (unsigned char)*at);
    TRY(source_add(source, listed->size, &partition));
    if (partition && !partition->stamped.finished)
        return open_partition(source, partition, listed->path);
    if (partition)
        announce_growth(source, listed->path, partition->stamped.offset);
    return 0;
}

int csv_list_files(struct source *source)
{
    const struct source_config *config = &source->config;
    struct listing listing;
    TRY(listing_open(&listing, config->table->file.path, &source->listing, &source->arena,
                     config->notices));
    source->chunk_length = config->chunk_bytes;
    for (size_t i = 0; i < listing.count; i++)
        TRY(add_file(source, &listing.files[i]));
    return 0;
}
