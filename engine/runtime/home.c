#include "engine/runtime/home.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "recovery/folder.h"

static int own_folder(struct path *path, const struct job *job, int self)
{
    return folder_of_node(path, job->state, job->cluster.nodes[self].name);
}

/* A folder from --nodes, or of format 1, is named by its node's number. */
int home_find(struct path *path, const struct job *job, int self)
{
    struct path numbered;
    TRY(path_format(&numbered, "%s/node-%d", job->state, self));
    bool is_free = true;
    for (int node = 0; node < job->cluster.count; node++) {
        TRY(own_folder(path, job, node));
        is_free &= strcmp(path->text, numbered.text) != 0;
    }
    TRY(own_folder(path, job, self));
    if (is_free && path_exists(path->text) == 0 && path_exists(numbered.text) > 0)
        *path = numbered;
    return 0;
}

/* A node's number changes with the list, so the folder takes its name. */
static int adopt_folder(struct path *folder, const struct job *job, int self)
{
    struct path found;
    TRY(home_find(&found, job, self));
    TRY(own_folder(folder, job, self));
    if (strcmp(found.text, folder->text) == 0)
        return 0;
    int lock = folder_lock(found.text);
    TRY(lock);
    int result = rename(found.text, folder->text) < 0
                     ? error_errno("cannot rename %s to %s", found.text, folder->text)
                     : path_sync(job->state);
    close(lock);
    return result;
}

int home_open(struct store **store, const struct job *job, int self, struct notices notices)
{
    struct path folder;
    TRY(adopt_folder(&folder, job, self));
    *store = store_open(&(struct store_config){ folder.text, job->keep_snapshots, notices });
    if (*store)
        return 0;
    struct error cause = *error_last();
    if (cause.code != -EBADMSG || !job->replicas)
        return cause.code;
    return error_set(EBADMSG,
                     "%s; if the other nodes' folders are sound, remove %s and start "
                     "again, and it is rebuilt from their replicas",
                     cause.message, folder.text);
}
