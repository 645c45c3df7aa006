#include "engine/io/staged.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/fault.h"
#include "base/files.h"
#include "base/hash.h"

struct staged_prefix staged_prefix(uint64_t writer, uint64_t sink)
{
    struct staged_prefix prefix;
    snprintf(prefix.text, sizeof prefix.text, ".part-%016" PRIx64 "-", hash_step(writer, sink));
    return prefix;
}

static int find_paths(const char *folder, const struct staged_file *file, struct path *hidden,
                      struct path *published)
{
    TRY(path_format(hidden, "%s/%s", folder, file->name));
    return path_format(published, "%s/%s", folder, file->name + 1);
}

/* If it is gone it was published before, and its readers may have moved it since. */
static int publish(const char *folder, const struct staged_file *file)
{
    struct path from, to;
    struct stat status;
    TRY(find_paths(folder, file, &from, &to));
    if (stat(from.text, &status) < 0)
        return errno == ENOENT ? 0 : error_errno("cannot publish %s", from.text);
    if ((uint64_t)status.st_size != file->length)
        return error_set(EBADMSG, "%s has %jd bytes, but %" PRIu64 " were committed", from.text,
                         (intmax_t)status.st_size, file->length);
    fault_reach(FAULT_PUBLISHING);
    if (rename(from.text, to.text) < 0 && errno != ENOENT)
        return error_errno("cannot publish %s", from.text);
    return 0;
}

int staged_publish(const char *folder, const struct staged_file *files, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (files[i].length)
            TRY(publish(folder, &files[i]));
        any |= files[i].length != 0;
    }
    return any ? path_sync(folder) : 0;
}

/* In this order, a file that is being published is seen under one name. */
int staged_is_visible(const char *folder, const struct staged_file *file)
{
    struct path hidden, published;
    TRY(find_paths(folder, file, &hidden, &published));
    return path_exists(hidden.text) ?: path_exists(published.text);
}

static bool is_due(const char *name, const char *prefix, uint64_t before)
{
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && strtoull(name + length, NULL, 10) < before;
}

int staged_discard(const char *folder, const char *prefix, uint64_t before)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return error_errno("cannot read %s", folder);
    int result = 0;
    for (struct dirent *entry; !result && (entry = readdir(entries));)
        if (is_due(entry->d_name, prefix, before) &&
            unlinkat(dirfd(entries), entry->d_name, 0) < 0 && errno != ENOENT)
            result = error_errno("cannot delete %s/%s", folder, entry->d_name);
    closedir(entries);
    return result;
}
