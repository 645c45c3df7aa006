#include "tools/drill/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <linux/magic.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/slurp.h"
#include "tools/drill/sandbox.h"

#define ROOMY "size=50%" /* the default of tmpfs */

int scratch_open(struct scratch *scratch, const char *parent, const char *label)
{
    struct path path;
    parent = parent ?: getenv("TMPDIR") ?: "/tmp";
    TRY(path_format(&path, "%s/weir-drill-%s-XXXXXX", parent, label));
    if (folder_make(parent, 0777) < 0)
        return error_recode(EINVAL);
    if (!mkdtemp(path.text))
        return error_set(EINVAL, "cannot create a folder in %s: %s", parent, strerror(errno));
    if (realpath(path.text, scratch->path.text) && chdir(path.text) == 0)
        return 0;
    int result = error_errno("cannot enter %s", path.text);
    rmdir(path.text);
    scratch->path.text[0] = '\0';
    return result;
}

int scratch_write(const char *name, const char *text)
{
    int fd = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno("cannot create %s", name);
    bool whole = write(fd, text, strlen(text)) == (ssize_t)strlen(text);
    int result = whole ? 0 : error_errno("cannot write %s", name);
    close(fd);
    return result;
}

int scratch_read_output(int sink, struct buffer *rows)
{
    struct path pattern;
    TRY(path_format(&pattern, SANDBOX_OUTPUT "/part-*", sink));
    glob_t files = { 0 };
    int found = glob(pattern.text, GLOB_ERR, NULL, &files);
    int result = found && found != GLOB_NOMATCH ? error_errno("cannot list %s", pattern.text) : 0;
    for (size_t i = 0; result == 0 && i < files.gl_pathc; i++)
        result = slurp(files.gl_pathv[i], SIZE_MAX, rows);
    globfree(&files);
    return result;
}

/* A file system of the agent's own. */

static bool succeeds(pid_t child)
{
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool enter_user_namespace(void)
{
    char users[32], groups[32];
    snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
    snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           scratch_write("/proc/self/uid_map", users) == 0 &&
           scratch_write("/proc/self/setgroups", "deny") == 0 &&
           scratch_write("/proc/self/gid_map", groups) == 0;
}

static bool mount_own_disk(void)
{
    return (unshare(CLONE_NEWNS) == 0 || enter_user_namespace()) &&
           mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
           mount("weir-drill", SANDBOX_STATE, "tmpfs", 0, ROOMY ",mode=700") == 0;
}

void scratch_own_disk(struct scratch *scratch)
{
    struct statfs disk;
    if (statfs(".", &disk) < 0 || disk.f_type != TMPFS_MAGIC || mkdir(SANDBOX_STATE, 0700) < 0)
        return;
    /* There is no way back from a namespace that was only half allowed, so a child goes first. */
    pid_t scout = fork();
    if (scout == 0)
        _exit(!mount_own_disk());
    scratch->own_disk = succeeds(scout) && mount_own_disk();
}

int scratch_fill(struct scratch *scratch, bool full)
{
    enum { TRIES = 1000 }; /* a size is refused if the node has outgrown it meanwhile */
    if (!scratch->own_disk)
        return 0;
    struct statfs disk;
    for (int i = 0; i < TRIES && statfs(SANDBOX_STATE, &disk) == 0; i++) {
        char size[48];
        snprintf(size, sizeof size, "nr_blocks=%lu", disk.f_blocks - disk.f_bfree);
        if (mount(NULL, SANDBOX_STATE, NULL, MS_REMOUNT, full ? size : ROOMY) == 0)
            return 1;
    }
    return error_errno("cannot resize %s/" SANDBOX_STATE, scratch->path.text);
}

/* What is on that file system ends with the agent, unless it is copied out. */
static int leave_own_disk(const struct scratch *scratch, bool keep)
{
    char *copy[] = { "cp", "-a", SANDBOX_STATE, "copy", NULL };
    pid_t pid;
    if (keep && (posix_spawnp(&pid, copy[0], NULL, NULL, copy, environ) || !succeeds(pid)))
        return error_set(EIO, "cannot keep %s/" SANDBOX_STATE, scratch->path.text);
    if (umount2(SANDBOX_STATE, MNT_DETACH) < 0 || (keep && rename("copy", SANDBOX_STATE) < 0))
        return error_errno("cannot unmount %s/" SANDBOX_STATE, scratch->path.text);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int scratch_close(struct scratch *scratch, bool keep)
{
    enum { DESCRIPTORS = 8 };
    if (scratch->own_disk)
        TRY(leave_own_disk(scratch, keep));
    if (keep || !scratch->path.text[0])
        return 0;
    if (nftw(scratch->path.text, remove_entry, DESCRIPTORS, FTW_DEPTH | FTW_PHYS) != 0)
        return error_errno("cannot remove %s", scratch->path.text);
    return 0;
}
