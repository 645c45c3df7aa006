/* The first half of a survey: finding the nodes' folders, and opening each on its own. */
#include <string.h>
#include <sys/stat.h>

#include "tools/state/survey.h"

static void note_stray(struct survey *survey, const struct path *path)
{
    buffer_append(&survey->strays, path->text, strlen(path->text) + 1);
}

/* Of the node that was added last. */
static int add_file(void *context, const char *name)
{
    struct survey *survey = context;
    struct path path;
    struct stat status;
    TRY(path_format(&path, "%s/%s", survey->nodes[survey->count - 1].folder.text, name));
    if (!folder_file_is_ours(name))
        note_stray(survey, &path);
    else if (stat(path.text, &status) == 0)
        survey->disk_bytes += (uint64_t)status.st_blocks * 512;
    return 0;
}

void survey_blame(struct survey *survey, struct surveyed_node *node)
{
    node->fault = *error_last();
    view_close(node->view);
    node->view = NULL;
    survey->faults++;
}

static int open_node(struct survey *survey, struct surveyed_node *node)
{
    const char *folder = node->folder.text;
    TRY(folder_each(folder, add_file, survey));
    int found = folder_is_half_imported(folder);
    TRY(found);
    if (found)
        return error_set(EBADMSG, "an import into %s has not finished; repeat it", folder);
    survey->is_running |= folder_is_locked(folder);
    found = folder_is_a_node(folder);
    if (found <= 0)
        return found;
    node->view = view_open(folder);
    return node->view ? 0 : error_code();
}

static void add_node(struct survey *survey, const struct path *folder, int number)
{
    struct surveyed_node *node = &survey->nodes[survey->count++];
    node->number = (uint32_t)number;
    node->folder = *folder;
    if (open_node(survey, node) < 0)
        survey_blame(survey, node);
}

static int add_entry(void *context, const char *name)
{
    struct survey *survey = context;
    struct path path;
    struct stat status;
    TRY(path_format(&path, "%s/%s", survey->folder, name));
    /* A link to a disk that is not mounted is a node with a fault. */
    if (folder_name_is_a_nodes(name) && survey->count < MESH_NODES_MAX &&
        (stat(path.text, &status) < 0 || S_ISDIR(status.st_mode)))
        add_node(survey, &path, node_of_name(name));
    else
        note_stray(survey, &path);
    return 0;
}

int survey_find_nodes(struct survey *survey)
{
    struct stat status;
    if (stat(survey->folder, &status) < 0)
        return errno == ENOENT ? error_set(ENOENT, "there is no folder %s", survey->folder)
                               : error_errno("cannot open %s", survey->folder);
    if (!S_ISDIR(status.st_mode))
        return error_set(ENOTDIR, "%s is not a folder", survey->folder);
    TRY(folder_each(survey->folder, add_entry, survey));
    int is_node = survey->count ? 0 : folder_is_a_node(survey->folder);
    if (is_node <= 0)
        return is_node;

    struct path own;
    TRY(path_format(&own, "%s", survey->folder));
    survey->strays.length = 0;
    add_node(survey, &own, 0);
    return 0;
}
