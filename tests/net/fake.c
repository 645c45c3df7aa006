#include "tests/net/fake.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "net/frame.h"
#include "net/memory.h"
#include "net/wire.h"

struct pending {
    struct write write;
    uint64_t digest; /* of the source when it was posted */
    bool signalled, placed[2];
};

/* One end of a connection. It outlives its endpoint, because the peer may still point to it. */
struct side {
    struct side *older, *peer;
    struct endpoint *endpoint; /* NULL once closed */
    bool armed, hung_up, dropped;
    struct pending pending[ENDPOINT_SLOTS]; /* its own writes */
    uint64_t posted, arrived;
    bool has_forgery;
    struct arrival forgery;
    uint64_t forged_word;
};

struct fake_endpoint {
    struct endpoint endpoint;
    struct side *side;
};

struct fake {
    struct provider provider;
    pthread_mutex_t lock; /* guards all below, and every side */
    uint64_t seed;
    struct side *newest;
    uint64_t drop_after; /* 0 for never */
    bool muted;
    const char *violation;
};

static struct fake *lock_fake(const struct endpoint *endpoint)
{
    struct fake *fake = CONTAINER_OF(endpoint->provider, struct fake, provider);
    pthread_mutex_lock(&fake->lock);
    return fake;
}

static int unlock_fake(struct fake *fake, int result)
{
    pthread_mutex_unlock(&fake->lock);
    return result;
}

static struct side *side_of(struct endpoint *endpoint)
{
    return CONTAINER_OF(endpoint, struct fake_endpoint, endpoint)->side;
}

static int violate(struct fake *fake, const char *what)
{
    if (!fake->violation)
        fake->violation = what;
    return error_set(EPROTO, "%s", what);
}

static void signal_side(struct side *side)
{
    if (!side || !side->endpoint || !side->armed)
        return;
    side->armed = false;
    eventfd_write(side->endpoint->wait.fd, 1);
}

static uint64_t digest_source(const struct side *side, const struct write *write)
{
    const char *source = side->endpoint->outbound + write->offset;
    return hash_words((const uint64_t *)source, write->length / sizeof(uint64_t));
}

static int fake_open_endpoint(struct endpoint *endpoint, struct offer *ours)
{
    struct side *side = calloc(1, sizeof *side);
    if (!side)
        return error_no_memory();
    CONTAINER_OF(endpoint, struct fake_endpoint, endpoint)->side = side;
    endpoint->inbound = memory_map(endpoint->inbound_bytes, -1);
    endpoint->outbound = memory_map(endpoint->outbound_bytes, -1);
    endpoint->wait.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    memcpy(ours->bytes, &side, sizeof side);
    struct fake *fake = lock_fake(endpoint);
    side->endpoint = endpoint;
    side->older = fake->newest;
    fake->newest = side;
    return unlock_fake(fake, endpoint->inbound && endpoint->outbound ? 0 : error_code());
}

static int fake_connect(struct endpoint *endpoint, const struct offer *theirs)
{
    struct fake *fake = lock_fake(endpoint);
    memcpy(&side_of(endpoint)->peer, theirs->bytes, sizeof(struct side *));
    return unlock_fake(fake, 1);
}

static bool is_cut(const struct side *side)
{
    return side->dropped || side->hung_up || side->peer->hung_up;
}

static int post_one(struct fake *fake, struct side *side, const struct write *write, bool signalled)
{
    if (side->posted - side->arrived == ENDPOINT_SLOTS)
        return violate(fake, "a write with no receive posted");
    if (side->posted - side->endpoint->completed == ENDPOINT_SLOTS)
        return violate(fake, "a send queue overflow");
    if (write->offset + write->length > side->endpoint->outbound_bytes)
        return violate(fake, "a write outside its area");
    side->pending[side->posted++ % ENDPOINT_SLOTS] =
        (struct pending){ *write, digest_source(side, write), signalled, { false, false } };
    if (!is_cut(side))
        memset(side->peer->endpoint->inbound + write->offset, 0xa5, write->length);
    if (fake->drop_after && --fake->drop_after == 0)
        side->dropped = side->peer->dropped = true;
    return 0;
}

static int fake_post(struct endpoint *endpoint, const struct write *writes, int count)
{
    struct fake *fake = lock_fake(endpoint);
    struct side *side = side_of(endpoint);
    int result = 0;
    for (int i = 0; i < count && result == 0; i++)
        result = post_one(fake, side, &writes[i], i + 1 == count);
    signal_side(side->peer);
    return unlock_fake(fake, result);
}

static void place_half(struct side *from, uint64_t serial, uint64_t half)
{
    struct pending *pending = &from->pending[serial % ENDPOINT_SLOTS];
    size_t middle = pending->write.length / 2;
    size_t offset = pending->write.offset + (half ? middle : 0);
    if (!pending->placed[half])
        memcpy(from->peer->endpoint->inbound + offset, from->endpoint->outbound + offset,
               half ? pending->write.length - middle : middle);
    pending->placed[half] = true;
}

static int deliver_some(struct fake *fake, struct side *from, struct arrival *arrivals)
{
    uint64_t waiting = from->posted - from->arrived;
    for (uint64_t i = 0; i < waiting; i++)
        place_half(from, from->arrived + random_below(&fake->seed, waiting),
                   random_below(&fake->seed, 2));
    int count = (int)random_below(&fake->seed, waiting + 1);
    for (int i = 0; i < count; i++, from->arrived++) {
        const struct write *write = &from->pending[from->arrived % ENDPOINT_SLOTS].write;
        place_half(from, from->arrived, 1);
        place_half(from, from->arrived, 0);
        arrivals[i] = (struct arrival){ write->length, write->immediate };
    }
    if (count)
        signal_side(from);
    return count;
}

/* The count of writes up to the next signalled one that has arrived, or else 0. */
static uint64_t next_completion(const struct side *side)
{
    for (uint64_t n = side->endpoint->completed; n < side->arrived; n++)
        if (side->pending[n % ENDPOINT_SLOTS].signalled)
            return n + 1;
    return 0;
}

static int complete_some(struct fake *fake, struct side *side)
{
    uint64_t *completed = &side->endpoint->completed;
    while (next_completion(side) && random_below(&fake->seed, 3) == 0) {
        for (uint64_t end = next_completion(side); *completed < end; ++*completed) {
            const struct pending *pending = &side->pending[*completed % ENDPOINT_SLOTS];
            if (pending->digest != digest_source(side, &pending->write))
                return violate(fake, "a source that changed before its completion");
        }
    }
    return 0;
}

static int deliver_forgery(struct side *side, struct arrival *arrivals)
{
    for (size_t at = 0; at < MAILBOXES_BYTES; at += sizeof side->forged_word)
        memcpy(side->endpoint->inbound + at, &side->forged_word, sizeof side->forged_word);
    side->has_forgery = false;
    arrivals[0] = side->forgery;
    return 1;
}

static int poll_side(struct fake *fake, struct side *side, struct arrival *arrivals)
{
    if (fake->muted)
        return 0;
    if (is_cut(side))
        return connection_lost(side->dropped ? ENETDOWN : 0);
    if (side->has_forgery)
        return deliver_forgery(side, arrivals);
    TRY(complete_some(fake, side));
    int count = deliver_some(fake, side->peer, arrivals);
    /* What was held back happens "later", which is as soon as the caller sleeps. */
    if (side->peer->arrived < side->peer->posted || next_completion(side))
        signal_side(side);
    return count;
}

static int fake_poll(struct endpoint *endpoint, struct arrival arrivals[ENDPOINT_SLOTS])
{
    eventfd_t signals;
    if (endpoint->wait.revents)
        eventfd_read(endpoint->wait.fd, &signals);
    struct fake *fake = lock_fake(endpoint);
    return unlock_fake(fake, poll_side(fake, side_of(endpoint), arrivals));
}

static int fake_arm(struct endpoint *endpoint)
{
    struct fake *fake = lock_fake(endpoint);
    side_of(endpoint)->armed = true;
    return unlock_fake(fake, 0);
}

static void fake_hang_up(struct endpoint *endpoint)
{
    struct fake *fake = lock_fake(endpoint);
    side_of(endpoint)->hung_up = true;
    signal_side(side_of(endpoint)->peer);
    unlock_fake(fake, 0);
}

static void fake_close_endpoint(struct endpoint *endpoint)
{
    if (!side_of(endpoint))
        return;
    fake_hang_up(endpoint);
    struct fake *fake = lock_fake(endpoint);
    side_of(endpoint)->endpoint = NULL;
    unlock_fake(fake, 0);
    close(endpoint->wait.fd);
    memory_unmap(endpoint->inbound, endpoint->inbound_bytes);
    memory_unmap(endpoint->outbound, endpoint->outbound_bytes);
}

struct fake *fake_open(uint64_t seed)
{
    struct fake *fake = malloc(sizeof *fake);
    if (!fake)
        return NULL;
    *fake = (struct fake){
        .provider = { .name = "fake",
                      .endpoint_size = sizeof(struct fake_endpoint),
                      .open = fake_open_endpoint,
                      .connect = fake_connect,
                      .post = fake_post,
                      .poll = fake_poll,
                      .arm = fake_arm,
                      .hang_up = fake_hang_up,
                      .close = fake_close_endpoint },
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .seed = seed,
    };
    return fake;
}

const struct provider *fake_provider(struct fake *fake)
{
    return &fake->provider;
}

const char *fake_close(struct fake *fake)
{
    const char *violation = fake->violation;
    while (fake->newest) {
        struct side *side = fake->newest;
        fake->newest = side->older;
        free(side);
    }
    free(fake);
    return violation;
}

void fake_drop_after(struct fake *fake, uint64_t writes)
{
    pthread_mutex_lock(&fake->lock);
    fake->drop_after = writes;
    unlock_fake(fake, 0);
}

void fake_mute(struct fake *fake, bool muted)
{
    pthread_mutex_lock(&fake->lock);
    fake->muted = muted;
    for (struct side *side = fake->newest; side; side = side->older)
        signal_side(side);
    unlock_fake(fake, 0);
}

void fake_forge(struct fake *fake, struct arrival arrival, uint64_t word)
{
    pthread_mutex_lock(&fake->lock);
    struct side *side = fake->newest->endpoint->dials ? fake->newest : fake->newest->peer;
    side->has_forgery = true;
    side->forgery = arrival;
    side->forged_word = word;
    signal_side(side);
    unlock_fake(fake, 0);
}
