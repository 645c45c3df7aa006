#include "net/handover.h"

#include <sodium.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "net/wire.h"

#define PREFIX "weir-"
#define FDS_BYTES (HANDOVER_FDS * sizeof(int))

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(FDS_BYTES)];
};

_Static_assert(CMSG_SPACE(FDS_BYTES) == CMSG_LEN(FDS_BYTES), "no room for a descriptor too many");

static socklen_t socket_name(const struct handover_address *address, struct sockaddr_un *name)
{
    *name = (struct sockaddr_un){ AF_UNIX, "\0" PREFIX };
    char *hex = name->sun_path + 1 + strlen(PREFIX);
    sodium_bin2hex(hex, 2 * sizeof address->name + 1, address->name, sizeof address->name);
    return (socklen_t)(hex + strlen(hex) - (char *)name);
}

static int open_socket(void)
{
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return fd < 0 ? error_errno("cannot create a local socket") : fd;
}

int handover_listen(struct handover_address *address)
{
    struct sockaddr_un name;
    randombytes_buf(address, sizeof *address);
    socklen_t length = socket_name(address, &name);
    int fd = open_socket();
    if (fd < 0 || bind(fd, (struct sockaddr *)&name, length) == 0)
        return fd;
    int result = error_errno("cannot bind a local socket");
    close(fd);
    return result;
}

int handover_send(const struct handover_address *address, const int fds[HANDOVER_FDS])
{
    struct sockaddr_un name;
    union control control = {
        .header = { CMSG_LEN(FDS_BYTES), SOL_SOCKET, SCM_RIGHTS },
    };
    memcpy(control.bytes + CMSG_LEN(0), fds, FDS_BYTES);
    struct msghdr message = {
        .msg_name = &name,
        .msg_namelen = socket_name(address, &name),
        .msg_iov = &(struct iovec){ (void *)address->token, sizeof address->token },
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    int fd = open_socket();
    if (fd < 0)
        return fd;
    int result = 0;
    if (sendmsg(fd, &message, MSG_NOSIGNAL) < 0)
        result = errno == ECONNREFUSED || errno == EAGAIN
                     ? connection_lost(errno)
                     : error_errno("cannot hand over shared memory");
    close(fd);
    return result;
}

int handover_receive(int listener, const struct handover_address *address, int fds[HANDOVER_FDS])
{
    uint8_t token[sizeof address->token] = { 0 };
    union control control = { 0 };
    struct msghdr message = {
        .msg_iov = &(struct iovec){ token, sizeof token },
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    if (recvmsg(listener, &message, MSG_CMSG_CLOEXEC) < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : error_errno("cannot read a local socket");

    size_t count = 0;
    if (CMSG_FIRSTHDR(&message) && control.header.cmsg_type == SCM_RIGHTS)
        count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(fds, control.bytes + CMSG_LEN(0), FDS_BYTES);
    bool expected = sodium_memcmp(token, address->token, sizeof token) == 0;
    if (expected && count == HANDOVER_FDS)
        return 1;
    for (size_t i = 0; i < MIN(count, HANDOVER_FDS); i++)
        close(fds[i]);
    return expected ? error_set(EMFILE, "cannot take over shared memory: too many open files") : 0;
}
