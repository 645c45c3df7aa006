#include "tools/state/folders.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "recovery/pagefile.h"

struct nodes_text nodes_text(uint64_t nodes)
{
    struct nodes_text list;
    char *at = stpcpy(list.text, __builtin_popcountll(nodes) == 1 ? "node" : "nodes");
    for (const char *gap = " "; nodes; nodes &= nodes - 1, gap = ", ")
        at += sprintf(at, "%s%d", gap, __builtin_ctzll(nodes));
    return list;
}

int node_of_name(const char *name)
{
    for (int node = 0; node < MESH_NODES_MAX; node++) {
        char proper[24];
        snprintf(proper, sizeof proper, "node-%d", node);
        if (strcmp(name, proper) == 0)
            return node;
    }
    return -1;
}

int folder_has(const char *folder, const char *name)
{
    struct path path;
    TRY(path_format(&path, "%s/%s", folder, name));
    return path_exists(path.text);
}

int folder_is_a_node(const char *folder)
{
    return folder_has(folder, "catalog") ?: pagefile_exists(folder);
}

int folder_is_half_imported(const char *folder)
{
    int has_catalog = folder_has(folder, "catalog");
    return has_catalog ? MIN(has_catalog, 0) : folder_has(folder, IMPORT_DRAFT);
}

/* A job that starts at this moment waits for its lock, so the test does not turn it away. */
bool folder_is_locked(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool locked = flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    close(fd);
    return locked;
}

int folder_each(const char *folder, int (*visit)(void *context, const char *name), void *context)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort), result = 0;
    if (count < 0)
        return error_errno("cannot read %s", folder);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (result >= 0 && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            result = visit(context, name);
        free(entries[i]);
    }
    free(entries);
    return MIN(result, 0);
}
