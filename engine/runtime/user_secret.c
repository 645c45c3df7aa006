#include "engine/runtime/user_secret.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/slurp.h"

enum { RANDOM_BYTES = 32, FILE_BYTES_MAX = 4096 };

static int find_folder(struct path *folder)
{
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (config && config[0] == '/')
        return path_format(folder, "%s/weir", config);
    if (home && home[0] == '/')
        return path_format(folder, "%s/.config/weir", home);
    return error_set(EINVAL, "HOME is not set");
}

/* All the tasks may be here at once. Of their links only the first is made, also on NFS. */
static int create(const char *folder, const char *path, const struct notices *notices)
{
    struct path draft;
    char bytes[RANDOM_BYTES];
    TRY(folder_make(folder, 0700));
    TRY(path_format(&draft, "%s.XXXXXX", path));
    int fd = mkostemp(draft.text, O_CLOEXEC);
    if (fd < 0)
        return error_errno("cannot create a file in %s", folder);
    bool is_made = getrandom(bytes, sizeof bytes, 0) == sizeof bytes &&
                   write(fd, bytes, sizeof bytes) == sizeof bytes && fsync(fd) == 0 &&
                   link(draft.text, path) == 0;
    int result = is_made || errno == EEXIST ? 0 : error_errno("cannot create %s", path);
    close(fd);
    unlink(draft.text);
    if (is_made)
        notice(notices, "made the secret %s; if the hosts do not share it, set WEIR_SECRET", path);
    return result;
}

static int read_private(int fd, const char *path, struct buffer *secret)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return error_errno("cannot read %s", path);
    if (status.st_uid != geteuid() || status.st_mode & (S_IRWXG | S_IRWXO) || !status.st_size)
        return error_set(EINVAL, "%s is empty or open to other users; remove it to get a new one",
                         path);
    return slurp_fd(fd, FILE_BYTES_MAX, secret) < 0 ? error_wrap("%s", path) : 0;
}

static int read_file(struct buffer *secret, const struct notices *notices)
{
    struct path folder, path;
    TRY(find_folder(&folder));
    TRY(path_format(&path, "%s/secret", folder.text));
    int exists = path_exists(path.text);
    TRY(exists ?: create(folder.text, path.text, notices));
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno("cannot open %s", path.text);
    int result = read_private(fd, path.text, secret);
    close(fd);
    return result;
}

int user_secret(struct buffer *secret, const struct notices *notices)
{
    const char *given = getenv("WEIR_SECRET");
    if (given && *given) {
        buffer_puts(secret, given);
        return buffer_check(secret);
    }
    if (read_file(secret, notices) == 0)
        return 0;
    error_prefix("the nodes need a secret, and WEIR_SECRET is not set");
    return error_recode(EINVAL);
}
