/* The ring protocol's decoder. The input is a list of steps: the peer's frames, and our own work.
 */
#include "net/link.h"
#include "tests/fuzz/target.h"

enum { LANES = 2, RING_BYTES = 256 };

enum action { ARRIVE, PRODUCE, CONSUME, COMPLETE, ACTIONS };

/* An arrival is followed by `placed` bytes, which land in the next mailbox. */
struct step {
    uint8_t action, lane;
    uint16_t placed;
    struct arrival arrival; /* its length is also the amount of the other actions */
};

struct scripted {
    struct endpoint endpoint;
    const struct arrival *next; /* or NULL */
    uint64_t posted;
};

struct bench {
    struct agenda agenda;
    struct link link;
    struct channel_spec specs[2 * LANES]; /* the outbound ones first */
};

static struct scripted *scripted_of(struct endpoint *endpoint)
{
    return CONTAINER_OF(endpoint, struct scripted, endpoint);
}

/* From the heap, so that the sanitizer knows where the areas end. */
static int open_areas(struct endpoint *endpoint, struct offer *ours)
{
    (void)ours;
    endpoint->inbound = calloc(1, endpoint->inbound_bytes);
    endpoint->outbound = calloc(1, endpoint->outbound_bytes);
    return endpoint->inbound && endpoint->outbound ? 0 : error_no_memory();
}

static void close_areas(struct endpoint *endpoint)
{
    free(endpoint->inbound);
    free(endpoint->outbound);
}

static int check_post(struct endpoint *endpoint, const struct write *writes, int count)
{
    scripted_of(endpoint)->posted += (uint64_t)count;
    REQUIRE(scripted_of(endpoint)->posted - endpoint->completed <= ENDPOINT_SLOTS);
    for (int i = 0; i < count; i++)
        REQUIRE(writes[i].offset + writes[i].length <= endpoint->outbound_bytes);
    return 0;
}

static int give_arrival(struct endpoint *endpoint, struct arrival arrivals[ENDPOINT_SLOTS])
{
    const struct arrival *next = scripted_of(endpoint)->next;
    if (next)
        arrivals[0] = *next;
    return next != NULL;
}

static const struct provider scripted_provider = {
    .endpoint_size = sizeof(struct scripted),
    .open = open_areas,
    .post = check_post,
    .poll = give_arrival,
    .close = close_areas,
};

static void act(struct bench *bench, const struct step *step, struct input *input)
{
    struct endpoint *endpoint = bench->link.endpoint;
    struct scripted *scripted = scripted_of(endpoint);
    struct channel *out = bench->specs[step->lane % LANES].channel;
    struct channel *in = bench->specs[LANES + step->lane % LANES].channel;
    size_t amount = step->arrival.length / CHANNEL_ALIGN * CHANNEL_ALIGN;
    void *to;
    const void *from;
    size_t room = channel_writable(out, &to), waiting = channel_readable(in, &from);
    scripted->next = NULL;
    switch (step->action % ACTIONS) {
    case ARRIVE:
        input_take(input, endpoint->inbound + mailbox_offset(bench->link.mailboxes_taken),
                   MIN(step->placed, MAILBOX_BYTES));
        scripted->next = &step->arrival;
        break;
    case PRODUCE:
        channel_produce(out, MIN(amount, room));
        break;
    case CONSUME:
        channel_consume(in, MIN(amount, waiting));
        break;
    default:
        endpoint->completed = MIN(endpoint->completed + step->arrival.length, scripted->posted);
    }
}

static void check_rings(const struct bench *bench)
{
    for (int i = 0; i < 2 * LANES; i++) {
        const struct channel *channel = bench->specs[i].channel;
        REQUIRE(channel->produced - channel->consumed <= channel->bytes);
        REQUIRE((channel->produced | channel->consumed) % CHANNEL_ALIGN == 0);
    }
    REQUIRE(memchr(bench->link.peer_farewell.reason, '\0', REASON_MAX));
}

static int follow(struct bench *bench, struct input *input)
{
    while (input->left && bench->link.peer_stance != STANCE_CLOSING) {
        struct step step;
        input_take(input, &step, sizeof step);
        act(bench, &step, input);
        agenda_visit(&bench->agenda, link_attend);
        TRY(link_receive(&bench->link));
        TRY(link_send(&bench->link));
        check_rings(bench);
    }
    return 0;
}

static int run(struct input input)
{
    struct bench bench = { .agenda.waker.fd = -1 };
    for (int i = 0; i < 2 * LANES; i++)
        bench.specs[i] = (struct channel_spec){ i / LANES, 1 - i / LANES, .bytes = RING_BYTES };
    struct endpoint model = { .provider = &scripted_provider };
    REQUIRE(link_open(&bench.link, 0, 1, &bench.agenda, bench.specs, 2 * LANES) == 0);
    REQUIRE(link_open_endpoint(&bench.link, &model, &(struct offer){ 0 }) == 0);
    link_place_rings(&bench.link);
    int result = follow(&bench, &input);
    REQUIRE(result == 0 || result == -EPROTO);
    link_close(&bench.link);
    return result;
}

static void put_step(struct buffer *out, struct step step)
{
    buffer_append(out, &step, sizeof step);
}

static void put_mailbox(struct buffer *out, enum frame_kind kind, uint32_t slots, uint16_t length)
{
    put_step(out, (struct step){ ARRIVE, 0, length, { length, frame_immediate(kind, slots, 0) } });
}

/* In each round a piece goes each way, and is credited. That takes two of our slots. */
static void sample(struct buffer *out, uint64_t *seed)
{
    uint32_t piece = CHANNEL_ALIGN << random_below(seed, 6);
    for (uint64_t rounds = 1 + random_below(seed, 20); rounds; rounds--) {
        uint8_t lane = (uint8_t)random_below(seed, LANES);
        uint16_t message = (uint16_t)random_below(seed, 16);
        put_step(out, (struct step){ PRODUCE, lane, 0, { piece, 0 } });
        put_step(out,
                 (struct step){ ARRIVE, 0, 0, { piece, frame_immediate(FRAME_DATA, 0, lane) } });
        put_step(out, (struct step){ CONSUME, lane, 0, { piece, 0 } });
        put_step(out, (struct step){ COMPLETE, 0, 0, { 2, 0 } });
        put_mailbox(out, FRAME_CREDITS, 1, sizeof(struct credit));
        buffer_append(out, &(struct credit){ lane, piece }, sizeof(struct credit));
        put_mailbox(out, FRAME_MESSAGE, 1, message);
        put_noise(out, message, seed);
    }
    if (random_below(seed, 4) == 0) {
        put_mailbox(out, FRAME_GOODBYE, 0, sizeof(struct farewell));
        put_noise(out, sizeof(struct farewell), seed);
    }
}

const struct target link_target = { "link", sample, run };
