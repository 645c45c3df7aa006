#include "tools/state/outfile.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

static int refuse_to_overwrite(const struct outfile *out)
{
    return error_set(EEXIST, "%s exists already; remove it, or choose another name", out->name);
}

static int create_draft(struct outfile *out)
{
    struct path draft;
    TRY(path_format(&draft, "%s.unfinished-XXXXXX", out->name));
    int fd = mkostemp(draft.text, O_CLOEXEC);
    if (fd < 0)
        return error_errno("cannot create %s", out->name);
    out->draft = draft;
    out->file = fdopen(fd, "w");
    if (out->file)
        return 0;
    close(fd);
    return error_no_memory();
}

static int open_path(struct outfile *out)
{
    struct stat status;
    if (stat(out->name, &status) < 0)
        return create_draft(out);
    if (!S_ISFIFO(status.st_mode) && !S_ISCHR(status.st_mode))
        return refuse_to_overwrite(out);
    out->file = fopen(out->name, "we");
    return out->file ? 0 : error_errno("cannot open %s", out->name);
}

int outfile_open(struct outfile *out, const char *path)
{
    *out = (struct outfile){ .file = path ? NULL : stdout, .name = path ?: "standard output" };
    if (path)
        TRY(open_path(out));
    if (isatty(fileno(out->file)))
        return error_set(EINVAL, "%s is a terminal; name a file for the archive, or pipe it",
                         out->name);
    return 0;
}

/* NFS has no RENAME_NOREPLACE, and FAT has no links. */
static int give_name(struct outfile *out)
{
    const char *draft = out->draft.text;
    if (renameat2(AT_FDCWD, draft, AT_FDCWD, out->name, RENAME_NOREPLACE) < 0 &&
        (errno != EINVAL || link(draft, out->name) < 0 || unlink(draft) < 0))
        return errno == EEXIST ? refuse_to_overwrite(out)
                               : error_errno("cannot create %s", out->name);
    struct path named = out->draft;
    *out->draft.text = '\0';
    return path_sync(dirname(named.text));
}

int outfile_finish(struct outfile *out)
{
    /* EINVAL is for what cannot be synced, such as a pipe. */
    if (fflush(out->file) != 0 || (fsync(fileno(out->file)) < 0 && errno != EINVAL))
        return error_errno("cannot write %s", out->name);
    return *out->draft.text ? give_name(out) : 0;
}

void outfile_close(struct outfile *out)
{
    if (out->file && out->file != stdout)
        fclose(out->file);
    if (*out->draft.text)
        unlink(out->draft.text);
}
