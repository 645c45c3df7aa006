/* The tcp provider's stream, which comes in pieces. It must agree with a plain reading of it. */
#include <sys/socket.h>
#include <unistd.h>

#include "net/provider.h"
#include "tests/fuzz/target.h"

/* Larger than the provider's staging buffer. */
enum { AREA_BYTES = 20 << 10 };

struct choices {
    uint16_t piece; /* bytes that are sent at a time, less one */
    uint16_t without_uring;
    uint32_t unused;
};

struct reading {
    struct input rest;
    char area[AREA_BYTES];
};

static void check_arrival(struct reading *reading, struct arrival arrival)
{
    struct write write;
    REQUIRE(reading->rest.left >= sizeof write);
    input_take(&reading->rest, &write, sizeof write);
    REQUIRE(write.length == arrival.length && write.immediate == arrival.immediate);
    REQUIRE(write.offset <= AREA_BYTES && write.offset + write.length <= AREA_BYTES);
    REQUIRE(write.length <= reading->rest.left);
    input_take(&reading->rest, reading->area + write.offset, write.length);
}

/* Ends with -ECONNRESET at the end of the stream. */
static int feed(struct endpoint *endpoint, int peer, size_t piece, struct reading *reading)
{
    for (struct input unsent = reading->rest;;) {
        ssize_t sent =
            send(peer, unsent.bytes, MIN(piece, unsent.left), MSG_DONTWAIT | MSG_NOSIGNAL);
        input_split(&unsent, (size_t)MAX(sent, 0));
        if (!unsent.left)
            shutdown(peer, SHUT_WR);
        struct arrival arrivals[ENDPOINT_SLOTS];
        int count = tcp_provider.poll(endpoint, arrivals);
        TRY(count);
        for (int i = 0; i < count; i++)
            check_arrival(reading, arrivals[i]);
    }
}

static int run(struct input input)
{
    struct choices choices;
    input_take(&input, &choices, sizeof choices);
    setenv("WEIR_NO_URING", choices.without_uring % 2 ? "1" : "0", 1);
    int sockets[2];
    struct endpoint *endpoint = calloc(1, tcp_provider.endpoint_size);
    REQUIRE(endpoint && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0);
    *endpoint = (struct endpoint){ &tcp_provider, AREA_BYTES, AREA_BYTES, .socket = sockets[0] };
    REQUIRE(tcp_provider.open(endpoint, &(struct offer){ 0 }) == 0);

    struct reading reading = { .rest = input };
    /* No more than a few hundred pieces, since each takes system calls. */
    int result = feed(endpoint, sockets[1], MAX(choices.piece, input.left / 256) + 1, &reading);
    REQUIRE(result == -ECONNRESET || result == -EPROTO);
    bool whole = result == -ECONNRESET && !reading.rest.left;
    REQUIRE(!whole || memcmp(reading.area, endpoint->inbound, AREA_BYTES) == 0);

    tcp_provider.hang_up(endpoint);
    tcp_provider.close(endpoint);
    free(endpoint);
    close(sockets[0]);
    close(sockets[1]);
    return whole ? 0 : result;
}

static void sample(struct buffer *out, uint64_t *seed)
{
    struct choices choices = { (uint16_t)(random_next(seed) % (2U << random_below(seed, 16))),
                               (uint16_t)random_below(seed, 2), 0 };
    buffer_append(out, &choices, sizeof choices);
    for (uint64_t count = 1 + random_below(seed, 12); count; count--) {
        uint32_t length = (uint32_t)random_below(seed, random_below(seed, 30) ? 40 : AREA_BYTES);
        struct write write = { random_below(seed, AREA_BYTES - length + 1), length,
                               (uint32_t)random_next(seed) };
        buffer_append(out, &write, sizeof write);
        put_noise(out, length, seed);
    }
}

const struct target tcp_target = { "tcp", sample, run };
