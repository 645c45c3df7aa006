#include "engine/io/file_sink.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fault.h"
#include "base/files.h"
#include "base/hash.h"
#include "engine/io/file_tail.h"
#include "engine/runtime/worker.h"
#include "state/space.h"

struct file_sink {
    struct file_sink_config config;
    const char *folder;
    char prefix[32];            /* of its names */
    struct space record;        /* stored format: a count, then that many struct staged_file */
    struct staged_file *staged; /* by worker */
};

static uint64_t record_address(uint64_t index)
{
    return 8 + index * sizeof(struct staged_file);
}

int file_sink_prepare(struct file_sink *sink)
{
    uint64_t count = 0;
    for (int i = 0; i < sink->config.worker_count; i++) {
        const struct staged_file *file = &sink->staged[i];
        if (!file->length)
            continue;
        struct path path;
        TRY(path_format(&path, "%s/%s", sink->folder, file->name));
        TRY(path_sync(path.text));
        space_store(&sink->record, record_address(count++), file, sizeof *file);
    }
    space_store(&sink->record, 0, &count, sizeof count);
    return count ? path_sync(sink->folder) : 0;
}

static int publish(const struct file_sink *sink, const struct staged_file *file)
{
    struct path from, to;
    struct stat status;
    TRY(path_format(&from, "%s/%s", sink->folder, file->name));
    TRY(path_format(&to, "%s/%s", sink->folder, file->name + 1));
    /* If it is gone it was published before, and its readers may have moved it since. */
    if (stat(from.text, &status) < 0)
        return errno == ENOENT ? 0 : error_errno("cannot publish %s", from.text);
    if ((uint64_t)status.st_size != file->length)
        return error_set(EBADMSG, "%s has %jd bytes, but %" PRIu64 " were committed", from.text,
                         (intmax_t)status.st_size, file->length);
    fault_reach(FAULT_PUBLISHING);
    return rename(from.text, to.text) < 0 ? error_errno("cannot publish %s", from.text) : 0;
}

int file_sink_publish(struct file_sink *sink)
{
    uint64_t count = space_get(&sink->record, 0);
    for (uint64_t i = 0; i < count; i++) {
        struct staged_file file;
        space_load(&sink->record, record_address(i), &file, sizeof file);
        TRY(pager_check(sink->config.pager));
        TRY(publish(sink, &file));
    }
    TRY(pager_check(sink->config.pager));
    return count ? path_sync(sink->folder) : 0;
}

int file_sink_discard(struct file_sink *sink)
{
    DIR *folder = opendir(sink->folder);
    if (!folder)
        return error_errno("cannot read %s", sink->folder);
    int result = 0;
    for (struct dirent *entry; !result && (entry = readdir(folder));)
        if (strncmp(entry->d_name, sink->prefix, strlen(sink->prefix)) == 0 &&
            unlinkat(dirfd(folder), entry->d_name, 0) < 0 && errno != ENOENT)
            result = error_errno("cannot delete %s/%s", sink->folder, entry->d_name);
    closedir(folder);
    return result;
}

static int look_over(struct file_sink *sink)
{
    sink->staged = calloc((size_t)sink->config.worker_count, sizeof *sink->staged);
    if (!sink->staged)
        return error_no_memory();
    /* In a new folder, files that wait to be published would pass for published. */
    if (space_get(&sink->record, 0) && path_exists(sink->folder) == 0)
        return error_set(
            ENOENT,
            "%s, which has this job's committed output, is missing; put it back, or start afresh",
            sink->folder);
    return pager_check(sink->config.pager);
}

int file_sink_recover(struct file_sink *sink)
{
    TRY(folder_make(sink->folder, 0777));
    TRY(file_sink_publish(sink));
    return file_sink_discard(sink);
}

struct file_sink *file_sink_open(const struct file_sink_config *config)
{
    struct file_sink *sink = calloc(1, sizeof *sink);
    if (!sink) {
        error_no_memory();
        return NULL;
    }
    sink->config = *config;
    sink->folder = config->folder;
    snprintf(sink->prefix, sizeof sink->prefix, ".part-%016" PRIx64 "-",
             hash_step(config->writer, config->name));
    space_open(&sink->record, config->pager, (struct space_name){ config->name, 0, 0 });
    if (look_over(sink) < 0) {
        file_sink_close(sink);
        return NULL;
    }
    return sink;
}

void file_sink_close(struct file_sink *sink)
{
    if (!sink)
        return;
    space_close(&sink->record);
    free(sink->staged);
    free(sink);
}

struct tail *file_sink_tail(struct file_sink *sink, struct worker *worker)
{
    const char *extension = sink->config.format == FILE_CSV ? "csv" : "json";
    struct file_names names = { sink->folder, sink->prefix, extension, sink->config.incarnation,
                                sink->config.snapshot + 1 };
    return file_tail_open(&names, worker, &sink->staged[worker->index]);
}
