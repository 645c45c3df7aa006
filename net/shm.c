/*
 * The provider for nodes on one host. Both map one anonymous file, in which each side's outbound
 * area is the other's inbound area: a write has nothing left to copy, and only queues its arrival.
 *
 * The file has no name, so it goes when its last user does, however that ends. The dialler sends it
 * to the other side together with one end of a socket pair, which wakes a sleeper and shows a
 * death.
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "net/handover.h"
#include "net/memory.h"
#include "net/provider.h"
#include "net/wire.h"

/* It cannot overflow, by the provider's rule 4. */
struct queue {
    _Alignas(64) _Atomic uint64_t posted;
    _Alignas(64) _Atomic uint32_t sleeping; /* the reader wants the bell rung */
    _Alignas(64) struct arrival arrivals[ENDPOINT_SLOTS];
};

struct shm {
    struct endpoint endpoint; /* its wait.fd is `meeting` at first, and then `bell` */
    int meeting, bell;
    struct handover_address address; /* of the socket for the meeting */
    void *file;
    struct queue *incoming, *outgoing;
    uint64_t posted, taken;
    bool peer_gone;
};

_Static_assert(sizeof(struct handover_address) <= OFFER_BYTES, "the offer is the address");

static struct shm *shm_of(struct endpoint *endpoint)
{
    return CONTAINER_OF(endpoint, struct shm, endpoint);
}

static size_t file_bytes(const struct endpoint *endpoint)
{
    return 2 * sizeof(struct queue) + endpoint->inbound_bytes + endpoint->outbound_bytes;
}

/* The file holds the queues and then the areas; of each, the one towards the dialler is first. */
static int map_file(struct shm *shm, int fd)
{
    struct endpoint *endpoint = &shm->endpoint;
    struct queue *queues = shm->file = memory_map(file_bytes(endpoint), fd);
    if (!queues)
        return error_code();
    char *areas = (char *)(queues + 2);
    shm->incoming = &queues[!endpoint->dials];
    shm->outgoing = &queues[endpoint->dials];
    endpoint->inbound = areas + (endpoint->dials ? 0 : endpoint->outbound_bytes);
    endpoint->outbound = areas + (endpoint->dials ? endpoint->inbound_bytes : 0);
    endpoint->wait.fd = shm->bell;
    return 1;
}

static int shm_open_endpoint(struct endpoint *endpoint, struct offer *ours)
{
    struct shm *shm = shm_of(endpoint);
    shm->meeting = shm->bell = -1;
    if (endpoint->dials)
        return 0;
    TRY(shm->meeting = endpoint->wait.fd = handover_listen(&shm->address));
    memcpy(ours->bytes, &shm->address, sizeof shm->address);
    return 0;
}

static int share_file(struct shm *shm, int file, const struct offer *theirs)
{
    int pair[2];
    if (ftruncate(file, (off_t)file_bytes(&shm->endpoint)) ||
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, pair))
        return error_errno("cannot set up shared memory");
    shm->bell = pair[0];
    memcpy(&shm->address, theirs->bytes, sizeof shm->address);
    int result = handover_send(&shm->address, (int[]){ file, pair[1] });
    close(pair[1]);
    return result < 0 ? result : map_file(shm, file);
}

static int give_file(struct shm *shm, const struct offer *theirs)
{
    int file = memfd_create("weir-rings", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        return error_errno("cannot create shared memory");
    int result = share_file(shm, file, theirs);
    close(file);
    return result;
}

/* A file that is short, or could be shortened, would end this process with SIGBUS. */
static bool is_sound(const struct shm *shm, int file)
{
    struct stat status;
    int seals = fcntl(file, F_GET_SEALS);
    return seals >= 0 && seals & F_SEAL_SHRINK && fstat(file, &status) == 0 &&
           (size_t)status.st_size == file_bytes(&shm->endpoint);
}

static int take_file(struct shm *shm)
{
    int fds[HANDOVER_FDS];
    int result = handover_receive(shm->meeting, &shm->address, fds);
    if (result <= 0)
        return result;
    close(shm->meeting);
    shm->meeting = -1;
    shm->bell = fds[1];
    result = is_sound(shm, fds[0]) ? map_file(shm, fds[0])
                                   : error_set(EPROTO, "its shared memory is not as agreed");
    close(fds[0]);
    return result;
}

static int shm_connect(struct endpoint *endpoint, const struct offer *theirs)
{
    return endpoint->dials ? give_file(shm_of(endpoint), theirs) : take_file(shm_of(endpoint));
}

static int shm_post(struct endpoint *endpoint, const struct write *writes, int count)
{
    struct shm *shm = shm_of(endpoint);
    for (int i = 0; i < count; i++)
        shm->outgoing->arrivals[shm->posted++ % ENDPOINT_SLOTS] =
            (struct arrival){ writes[i].length, writes[i].immediate };
    atomic_store(&shm->outgoing->posted, shm->posted);
    /* A full socket is ringing already, and a closed one shows in the next poll. */
    if (atomic_exchange(&shm->outgoing->sleeping, false))
        send(shm->bell, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
    return 0;
}

static void answer_bell(struct shm *shm)
{
    char rings[64];
    ssize_t got = recv(shm->bell, rings, sizeof rings, MSG_DONTWAIT);
    shm->peer_gone |= got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
}

static int shm_poll(struct endpoint *endpoint, struct arrival arrivals[ENDPOINT_SLOTS])
{
    struct shm *shm = shm_of(endpoint);
    if (endpoint->wait.revents)
        answer_bell(shm);
    endpoint->completed = shm->posted;
    uint64_t count = atomic_load(&shm->incoming->posted) - shm->taken;
    if (count > ENDPOINT_SLOTS)
        return error_set(EPROTO, "it broke the protocol: a frame without a slot");
    for (uint64_t i = 0; i < count; i++)
        arrivals[i] = shm->incoming->arrivals[shm->taken++ % ENDPOINT_SLOTS];
    return count == 0 && shm->peer_gone ? connection_lost(0) : (int)count;
}

static int shm_arm(struct endpoint *endpoint)
{
    atomic_store(&shm_of(endpoint)->incoming->sleeping, true);
    return 0;
}

static void shm_hang_up(struct endpoint *endpoint)
{
    shutdown(shm_of(endpoint)->bell, SHUT_RDWR);
}

static void shm_close(struct endpoint *endpoint)
{
    struct shm *shm = shm_of(endpoint);
    if (shm->meeting >= 0)
        close(shm->meeting);
    if (shm->bell >= 0)
        close(shm->bell);
    memory_unmap(shm->file, file_bytes(endpoint));
}

const struct provider shm_provider = {
    .name = "shm",
    .endpoint_size = sizeof(struct shm),
    .open = shm_open_endpoint,
    .connect = shm_connect,
    .post = shm_post,
    .poll = shm_poll,
    .arm = shm_arm,
    .hang_up = shm_hang_up,
    .close = shm_close,
};
