/*
 * Two nodes, each a process with one worker, shuffle raw rows to each other over shm channels. A
 * row's key picks one of two channels, and both lead to the other node, so every row crosses. The
 * receiver adds up every word. Before that, both copy the same rows with memcpy.
 *
 * usage: shuffle BYTES PASSES RING_BYTES
 * Prints the seconds of copying and of shuffling, in each of which a node moves BYTES * PASSES.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "net/mesh.h"

enum { NODES = 2, LANES = 2, ROW_WORDS = 8 };

struct row {
    uint64_t words[ROW_WORDS]; /* the first is the key */
};

struct node {
    struct waker waker;
    int self;
    size_t row_count, passes, ring_bytes;
    struct row *rows;
    struct mesh *mesh;
    struct channel *out[LANES], *in[LANES];
    uint64_t sent, received;               /* rows, of all passes */
    uint64_t sums[LANES], expected[LANES]; /* of the words that come in */
};

static void check(int result)
{
    if (result < 0)
        errx(1, "%s", error_last()->message);
}

static unsigned lane_of(const struct row *row)
{
    return (unsigned)(row->words[0] * HASH_GOLDEN >> 63);
}

static uint64_t sum_of(const struct row *rows, size_t count)
{
    const uint64_t *words = (const uint64_t *)rows;
    uint64_t sum = 0;
    for (size_t i = 0; i < count * ROW_WORDS; i++)
        sum += words[i];
    return sum;
}

static struct row *make_rows(size_t count, uint64_t seed)
{
    struct row *rows = aligned_alloc(sizeof *rows, count * sizeof *rows);
    if (!rows)
        err(1, "cannot allocate the rows");
    for (size_t i = 0; i < count; i++)
        for (int w = 0; w < ROW_WORDS; w++)
            rows[i].words[w] = random_next(&seed);
    return rows;
}

static void connect_node(struct node *node, struct mesh_config *config)
{
    struct channel_spec specs[NODES * LANES];
    check(waker_open(&node->waker));
    config->self = node->self;
    config->waker = &node->waker;
    for (int i = 0; i < NODES * LANES; i++)
        specs[i] = (struct channel_spec){ i / LANES, 1 - i / LANES, node->ring_bytes,
                                          .sender = &node->waker, .receiver = &node->waker };
    check(mesh_join(config, &node->mesh));
    check(mesh_start(node->mesh, specs, COUNT_OF(specs)));
    for (int lane = 0; lane < LANES; lane++) {
        node->out[lane] = specs[node->self * LANES + lane].channel;
        node->in[lane] = specs[(1 - node->self) * LANES + lane].channel;
    }
}

/* Returns when both nodes have come here. */
static int64_t meet(struct node *node)
{
    struct mesh_message message;
    check(mesh_send(node->mesh, 1 - node->self, "", 0));
    for (;;) {
        waker_arm(&node->waker);
        int received = mesh_receive(node->mesh, &message);
        check(received);
        if (received)
            return clock_now();
        waker_sleep(&node->waker, -1, NEVER);
    }
}

struct room {
    struct row *rows;
    size_t count;
};

static struct room room_of(struct channel *channel)
{
    void *at;
    size_t bytes = channel_writable(channel, &at);
    return (struct room){ at, bytes / sizeof(struct row) };
}

/* Half a ring of rows at most, so that the receiver has work while there is room for more. */
static bool send_rows(struct node *node)
{
    struct room left = room_of(node->out[0]), right = room_of(node->out[1]);
    size_t index = node->sent % node->row_count;
    size_t most = MIN(node->row_count - index, node->ring_bytes / 2 / sizeof(struct row));
    size_t count = 0, to_right = 0;
    for (; count < most && count - to_right < left.count && to_right < right.count; count++) {
        const struct row *row = &node->rows[index + count];
        struct row *in_left = &left.rows[count - to_right], *in_right = &right.rows[to_right];
        unsigned lane = lane_of(row);
        /* Keys are random, so a branch would be mispredicted for every other row. */
        *(in_left + ((in_right - in_left) & -(ptrdiff_t)lane)) = *row;
        to_right += lane;
    }
    channel_produce(node->out[0], (count - to_right) * sizeof(struct row));
    channel_produce(node->out[1], to_right * sizeof(struct row));
    node->sent += count;
    return count > 0;
}

static bool receive_rows(struct node *node)
{
    uint64_t before = node->received;
    for (int lane = 0; lane < LANES; lane++) {
        const void *rows;
        size_t count = channel_readable(node->in[lane], &rows) / sizeof(struct row);
        node->sums[lane] += sum_of(rows, count);
        node->received += count;
        channel_consume(node->in[lane], count * sizeof(struct row));
    }
    return node->received > before;
}

static void shuffle(struct node *node)
{
    uint64_t total = node->row_count * node->passes;
    for (bool moved = true; node->sent < total || node->received < total;) {
        bool armed = !moved;
        if (armed)
            waker_arm(&node->waker);
        check(mesh_check(node->mesh));
        moved = node->sent < total && send_rows(node);
        moved |= receive_rows(node);
        if (armed && moved)
            waker_disarm(&node->waker);
        else if (armed)
            waker_sleep(&node->waker, -1, NEVER);
    }
}

static void copy(const struct node *node, struct row *to)
{
    for (size_t pass = 0; pass < node->passes; pass++) {
        memcpy(to, node->rows, node->row_count * sizeof *to);
        __asm__ volatile("" : : "r"(to) : "memory"); /* or the compiler would copy just once */
    }
}

static void run(struct node *node, struct mesh_config *config)
{
    node->rows = make_rows(node->row_count, (uint64_t)node->self);
    /* The other node's rows give the answer, and are then memcpy's target, with every page in. */
    struct row *other = make_rows(node->row_count, (uint64_t)(1 - node->self));
    for (size_t i = 0; i < node->row_count; i++)
        node->expected[lane_of(&other[i])] += sum_of(&other[i], 1) * node->passes;
    connect_node(node, config);

    int64_t began = meet(node);
    copy(node, other);
    int64_t copied = meet(node);
    shuffle(node);
    int64_t shuffled = meet(node);

    if (memcmp(node->sums, node->expected, sizeof node->sums) != 0)
        errx(1, "node %d received wrong rows", node->self);
    if (node->self == 0)
        printf("%.9f %.9f\n", (double)(copied - began) / 1e9, (double)(shuffled - copied) / 1e9);
    mesh_close(node->mesh);
    waker_close(&node->waker);
    free(node->rows);
    free(other);
}

static size_t number(const char *text, size_t least)
{
    char *end;
    size_t value = strtoull(text, &end, 10);
    if (*end || *text == '-' || value < least)
        errx(2, "'%s' is not a number of at least %zu", text, least);
    return value;
}

/* Returns in both, as fork() does. The child is node 1, and dies with its parent. */
static pid_t run_nodes(struct node *node, struct mesh_config *config)
{
    struct listener *listeners[NODES];
    struct mesh_node list[NODES];
    for (int i = 0; i < NODES; i++) {
        listeners[i] = listener_open("127.0.0.1:0");
        check(listeners[i] ? 0 : error_code());
        list[i] = (struct mesh_node){ i ? "b" : "a", listener_address(listeners[i]) };
    }
    pid_t child = fork();
    if (child < 0 || (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL)))
        err(1, "cannot start the second node");
    node->self = child == 0;
    struct mesh_config own = *config;
    own.nodes = list;
    own.listener = listeners[node->self];
    run(node, &own);
    for (int i = 0; i < NODES; i++)
        listener_close(listeners[i]);
    return child;
}

int main(int count, char **arguments)
{
    if (count != 4)
        errx(2, "usage: shuffle BYTES PASSES RING_BYTES");
    struct node node = {
        .row_count = number(arguments[1], sizeof(struct row)) / sizeof(struct row),
        .passes = number(arguments[2], 1),
        .ring_bytes = number(arguments[3], 2 * sizeof(struct row)),
    };
    char secret[32];
    if (getrandom(secret, sizeof secret, 0) < 0)
        err(1, "cannot get random bytes");
    struct mesh_config config = {
        .node_count = NODES,
        .transport = "shm",
        .secret = secret,
        .secret_length = sizeof secret,
        .silence_limit = 60 * NS_PER_SECOND,
        .deadline = clock_now() + 300 * NS_PER_SECOND,
        .cancel_fd = -1,
    };
    int status = 0;
    pid_t child = run_nodes(&node, &config);
    return child && (waitpid(child, &status, 0) < 0 || status);
}
