/*
 * The handshake, in either role. The other side is a stranger who sends the input as it is, or a
 * node that has the secret and sends the input as its card.
 */
#include <sodium.h>
#include <sys/socket.h>

#include "net/handshake.h"
#include "tests/fuzz/target.h"

#define SECRET "a secret for fuzzing"

struct choices {
    uint32_t role, has_secret;
};

struct side {
    struct handshake handshake;
    struct identity identity;
};

static const struct card our_card = {
    .job = "job", .view = 5, .node_list = "list", .transport = "auto", .silence_limit = 1
};

static void begin(struct side *side, int socket, enum role role, const struct card *card)
{
    side->handshake.wire = (struct wire){ .fd = socket };
    identity_make(&side->identity, card, SECRET, sizeof SECRET);
    REQUIRE(handshake_begin(&side->handshake, role) == 0);
}

static int step(struct side *side)
{
    return handshake_step(&side->handshake, &side->identity);
}

static int meet_stranger(struct side *us, int socket, struct input input)
{
    send(socket, input.bytes, input.left, MSG_DONTWAIT | MSG_NOSIGNAL);
    shutdown(socket, SHUT_WR);
    int result = 0;
    while (result == 0)
        result = step(us);
    REQUIRE(result == -ECONNRESET || result == -EBADMSG || result == -EPROTO || result == -EACCES);
    return result == -EACCES ? 0 : result; /* that is as far as a stranger can come */
}

static int meet_node(struct side *us, int socket, struct input input)
{
    struct side them;
    struct card card;
    input_take(&input, &card, sizeof card);
    begin(&them, socket, !us->handshake.role, &card);
    int result = 0;
    while (result == 0) {
        step(&them);
        result = step(us);
    }
    REQUIRE(result == 1 || result == -EPROTO || result == -ESTALE || result == -ECONNRESET);
    for (const char *at = error_last()->message; result < 0 && *at; at++)
        REQUIRE((unsigned char)*at >= ' ');
    TRY(result);
    REQUIRE(memcmp(&card, &our_card, offsetof(struct card, node)) == 0);
    REQUIRE(memcmp(&card, &us->handshake.card, sizeof card) == 0);
    return 0;
}

static int run(struct input input)
{
    struct choices choices;
    struct side us;
    int sockets[2];
    input_take(&input, &choices, sizeof choices);
    REQUIRE(sodium_init() >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0);
    begin(&us, sockets[0], choices.role % 2, &our_card);
    int result = (choices.has_secret % 2 ? meet_node : meet_stranger)(&us, sockets[1], input);
    wire_close(&us.handshake.wire);
    wire_close(&(struct wire){ .fd = sockets[1] });
    return result;
}

static void sample(struct buffer *out, uint64_t *seed)
{
    struct choices choices = { (uint32_t)random_below(seed, 2), (uint32_t)random_below(seed, 2) };
    struct hello hello = { "weirnet", PROTOCOL_VERSION, !choices.role, { 0 } };
    buffer_append(out, &choices, sizeof choices);
    if (!choices.has_secret)
        buffer_append(out, &hello, sizeof hello);
    buffer_append(out, &our_card, offsetof(struct card, greeting));
    put_noise(out, MESH_GREETING_BYTES + crypto_auth_BYTES, seed);
}

const struct target handshake_target = { "handshake", sample, run };
