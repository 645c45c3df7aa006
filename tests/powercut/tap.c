/*
 * A library for LD_PRELOAD that holds up every call that writes, names, flushes or syncs a file,
 * and shows it to tap.py, which may make it fail. A call is a connection: it lasts until the call
 * is over, and tap.py takes one at a time, so the calls of all threads and nodes have one order.
 *
 * libpmemobj has no flush instructions of its own; it imports them from libpmem, whose pmem_msync
 * imports msync. A path that got past this library would count as a missing flush.
 */
#undef _FILE_OFFSET_BITS /* which would rename the functions that are defined here */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <libpmem.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* Its file is at `address`, or `fd`, or `path` as seen from the folder `fd`. */
struct call {
    const char *name;
    int fd;
    const char *path;
    const void *address;
    size_t length;
};

static bool is_in_libpmemobj(void)
{
    void *frames[8];
    Dl_info found;
    for (int i = backtrace(frames, 8); i-- > 0;)
        if (dladdr(frames[i], &found) && strstr(found.dli_fname, "/libpmemobj.so"))
            return true;
    return false;
}

static _Noreturn void lost_tap(void)
{
    perror("tap");
    _exit(125);
}

/* Returns the call's connection. Sets errno to what the call must fail with, or to 0. */
static int begin(struct call call)
{
    struct sockaddr_un tap = { AF_UNIX, "" };
    char message[PATH_MAX + 200];
    snprintf(tap.sun_path, sizeof tap.sun_path, "%s", getenv("WEIR_TAP") ?: "");
    int length =
        snprintf(message, sizeof message, "%s %d %d %d %lu %zu %s", call.name, is_in_libpmemobj(),
                 gettid(), call.fd, (unsigned long)call.address, call.length, call.path ?: "");
    int answer, connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (TEMP_FAILURE_RETRY(connect(connection, &tap, sizeof tap)) < 0 ||
        TEMP_FAILURE_RETRY(send(connection, message, (size_t)length, 0)) < 0 ||
        TEMP_FAILURE_RETRY(recv(connection, &answer, sizeof answer, 0)) != sizeof answer)
        lost_tap();
    errno = answer;
    return connection;
}

static void end(int connection)
{
    int saved = errno;
    close(connection);
    errno = saved;
}

/* The body of a function that fails with -1 and errno. The rest describes a struct call. */
#define TAPPED(function, arguments, ...)                                         \
    ({                                                                           \
        __auto_type real = REAL(function);                                       \
        int connection = begin((struct call){ .name = #function, __VA_ARGS__ }); \
        __auto_type result = errno ? -1 : real arguments;                        \
        end(connection);                                                         \
        result;                                                                  \
    })

/* Syncs */

int fsync(int fd)
{
    return TAPPED(fsync, (fd), fd);
}

int fdatasync(int fd)
{
    return TAPPED(fdatasync, (fd), fd);
}

int msync(void *address, size_t length, int flags)
{
    if (!(flags & MS_SYNC))
        return REAL(msync)(address, length, flags);
    return TAPPED(msync, (address, length, flags), .address = address, .length = length);
}

/* Names */

int open(const char *path, int flags, ...)
{
    if (!(flags & O_CREAT))
        return REAL(open)(path, flags);
    va_list args;
    va_start(args, flags);
    mode_t mode = va_arg(args, mode_t);
    va_end(args);
    return TAPPED(open, (path, flags, mode), AT_FDCWD, path);
}

int mkostemp(char *path, int flags)
{
    return TAPPED(mkostemp, (path, flags), AT_FDCWD, path);
}

int mkdir(const char *path, mode_t mode)
{
    return TAPPED(mkdir, (path, mode), AT_FDCWD, path);
}

int rename(const char *from, const char *to)
{
    return TAPPED(rename, (from, to), AT_FDCWD, from);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    return TAPPED(renameat2, (from_folder, from, to_folder, to, flags), from_folder, from);
}

int remove(const char *path)
{
    return TAPPED(remove, (path), AT_FDCWD, path);
}

int rmdir(const char *path)
{
    return TAPPED(rmdir, (path), AT_FDCWD, path);
}

int unlink(const char *path)
{
    return TAPPED(unlink, (path), AT_FDCWD, path);
}

int unlinkat(int folder, const char *path, int flags)
{
    return TAPPED(unlinkat, (folder, path, flags), folder, path);
}

/* Writes. The recorder finds those of mappings and io_uring too, by comparing contents. */

ssize_t pwrite(int fd, const void *bytes, size_t length, off_t offset)
{
    return TAPPED(pwrite, (fd, bytes, length, offset), fd);
}

ssize_t pwritev(int fd, const struct iovec *pieces, int count, off_t offset)
{
    return TAPPED(pwritev, (fd, pieces, count, offset), fd);
}

int ftruncate(int fd, off_t length)
{
    return TAPPED(ftruncate, (fd, length), fd);
}

int fallocate(int fd, int mode, off_t offset, off_t length)
{
    return TAPPED(fallocate, (fd, mode, offset, length), fd);
}

int posix_fallocate(int fd, off_t offset, off_t length)
{
    int connection = begin((struct call){ .name = "posix_fallocate", fd });
    int error = errno ?: REAL(posix_fallocate)(fd, offset, length);
    end(connection);
    return error;
}

/* Weir is built with 64-bit offsets, and so calls these names. */
#define ALIAS(name) __typeof__(name) name##64 __attribute__((alias(#name)))
ALIAS(open);
ALIAS(mkostemp);
ALIAS(pwrite);
ALIAS(pwritev);
ALIAS(ftruncate);
ALIAS(fallocate);
ALIAS(posix_fallocate);

/* Refusing a ring sends the output through pwrite, where it can be made to fail. */
struct io_uring;
int io_uring_queue_init(unsigned entries, struct io_uring *ring, unsigned flags);

int io_uring_queue_init(unsigned entries, struct io_uring *ring, unsigned flags)
{
    end(begin((struct call){ .name = "io_uring_queue_init", -1 }));
    int refusal = errno;
    return refusal ? -refusal : REAL(io_uring_queue_init)(entries, ring, flags);
}

/* Persistent memory */

/* libpmem's functions call each other, and only the outermost is shown. */
static __thread bool in_libpmem;

static void show(const char *name, const void *address, size_t length)
{
    int saved = errno;
    end(begin((struct call){ name, -1, NULL, address, length }));
    errno = saved;
}

static void show_stores(const void *address, size_t length, unsigned flags)
{
    if (in_libpmem || flags & PMEM_F_MEM_NOFLUSH)
        return;
    if (length)
        show("flush", address, length);
    if (!(flags & PMEM_F_MEM_NODRAIN))
        show("drain", NULL, 0);
}

/* The body of a function that leaves `length` bytes at `address` flushed as `flags` say. */
#define FLUSHING(flags, function, ...)       \
    ({                                       \
        bool nested = in_libpmem;            \
        in_libpmem = true;                   \
        REAL(function)(__VA_ARGS__);         \
        in_libpmem = nested;                 \
        show_stores(address, length, flags); \
        (void *)address;                     \
    })

void pmem_drain(void)
{
    REAL(pmem_drain)();
    show_stores(NULL, 0, 0);
}

void pmem_flush(const void *address, size_t length)
{
    FLUSHING(PMEM_F_MEM_NODRAIN, pmem_flush, address, length);
}

void pmem_deep_flush(const void *address, size_t length)
{
    FLUSHING(PMEM_F_MEM_NODRAIN, pmem_deep_flush, address, length);
}

void pmem_persist(const void *address, size_t length)
{
    FLUSHING(0, pmem_persist, address, length);
}

void *pmem_memcpy(void *address, const void *from, size_t length, unsigned flags)
{
    return FLUSHING(flags, pmem_memcpy, address, from, length, flags);
}

void *pmem_memcpy_nodrain(void *address, const void *from, size_t length)
{
    return FLUSHING(PMEM_F_MEM_NODRAIN, pmem_memcpy_nodrain, address, from, length);
}

void *pmem_memmove(void *address, const void *from, size_t length, unsigned flags)
{
    return FLUSHING(flags, pmem_memmove, address, from, length, flags);
}

void *pmem_memset(void *address, int byte, size_t length, unsigned flags)
{
    return FLUSHING(flags, pmem_memset, address, byte, length, flags);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
