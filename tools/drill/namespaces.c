#include "tools/drill/namespaces.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "tools/drill/scratch.h"

/* Only root keeps its capabilities when it runs another program. */
int namespace_make(int kind)
{
    char users[32], groups[32];
    snprintf(users, sizeof users, "0 %u 1", geteuid());
    snprintf(groups, sizeof groups, "0 %u 1", getegid());
    if (unshare(kind) == 0)
        return 0;
    if (unshare(CLONE_NEWUSER | kind) < 0)
        return error_set(EPERM, "this user may not make one (%s)", strerror(errno));
    TRY(scratch_write("/proc/self/uid_map", users));
    TRY(scratch_write("/proc/self/setgroups", "deny"));
    return scratch_write("/proc/self/gid_map", groups);
}

int namespace_join_users(pid_t pid)
{
    struct path path;
    struct stat ours, theirs;
    TRY(path_format(&path, "/proc/%d/ns/user", pid));
    if (stat("/proc/self/ns/user", &ours) < 0 || stat(path.text, &theirs) < 0)
        return error_errno("cannot look at %s", path.text);
    if (ours.st_ino == theirs.st_ino)
        return 0;
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno("cannot open %s", path.text);
    int result = setns(fd, CLONE_NEWUSER) < 0 ? error_errno("cannot enter %s", path.text) : 0;
    close(fd);
    return result;
}
