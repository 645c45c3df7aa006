#include "tools/launch/visit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tools/drill/line.h"

enum {
    MESSAGES_BYTES = 4096,
    LAST_WORDS_MS = 1000, /* a shared ssh connection may hold standard error open for good */
};

struct call {
    struct visit *visit;
    struct team *team;
    struct line line;
    int messages; /* the standard error of ssh, the agent and the node; -1 after its end */
    struct message news;
    struct printed printed;
    bool was_greeted, has_hung_up;
};

static int dial(struct call *call, int errors)
{
    const struct launch_options *launch = call->team->launch;
    const char *first[] = { LAUNCH_AGENT_OPTION, call->printed.node };
    struct buffer words = { 0 };
    size_t count = 0;
    while (launch->words[count++])
        continue;
    buffer_append(&words, first, sizeof first);
    buffer_append(&words, launch->words, count * sizeof *launch->words);
    struct line_plan plan = { launch->launcher ?: "ssh", call->visit->destination,
                              (char **)words.data, errors, call->team->timeout };
    int result = buffer_check(&words) ?: line_dial(&call->line, &plan);
    buffer_free(&words);
    return result;
}

static void take_messages(struct call *call)
{
    char text[MESSAGES_BYTES];
    ssize_t length = read(call->messages, text, sizeof text);
    if (length > 0) {
        buffer_append(&call->printed.messages, text, (size_t)length);
    } else {
        close(call->messages);
        call->messages = -1;
        buffer_puts(&call->printed.messages, "\n");
    }
    relay_messages(&call->team->relay, &call->printed);
}

static int receive(struct call *call)
{
    int got = wire_receive(call->line.fd, &call->news);
    if (got > 0)
        return 0;
    if (got == -EPROTO)
        return error_wrap("%s", call->visit->destination);
    call->has_hung_up = got == 0;
    return error_set(ECONNRESET, "it broke off");
}

/* A node that has been started is always heard out, since its last snapshot is at stake. */
static int await_news(struct call *call)
{
    for (int64_t deadline = clock_now() + call->team->timeout;;) {
        struct pollfd waits[] = { { call->messages, POLLIN, 0 },
                                  { call->line.fd, POLLIN, 0 },
                                  { call->was_greeted ? -1 : call->team->ended_fd, POLLIN, 0 } };
        if (!poll(waits, COUNT_OF(waits), (int)(MAX(deadline - clock_now(), 0) / NS_PER_MS)))
            return error_set(ECONNRESET, "it was silent for %g s",
                             (double)call->team->timeout / NS_PER_SECOND);
        if (waits[2].revents)
            return error_set(ECANCELED, "the job has ended");
        if (waits[0].revents)
            take_messages(call);
        else if (waits[1].revents)
            return receive(call);
    }
}

static int start_node(struct call *call)
{
    struct start start;
    memset(&start, 0, sizeof start); /* the padding travels too */
    start.format = call->team->options->format;
    start.is_restart = call->visit->was_started;
    TRY(await_news(call));
    if (word_of(&call->news) != WORD_HELLO || call->news.value != protocol_version() ||
        strcmp(buffer_text(&call->news.bytes), WEIR_VERSION) != 0)
        return error_set(EPROTO, "%s has another build of weir than this " WEIR_VERSION,
                         call->visit->destination);
    call->was_greeted = call->visit->was_started = true;
    team_note_reach(call->team, call->visit->node, true);
    if (parcel_send(&call->team->parcel, call->line.fd) < 0 ||
        word_send(call->line.fd, WORD_START, 0, &start, sizeof start) < 0)
        return error_recode(ECONNRESET);
    team_set_line(call->team, call->visit->node, call->line.fd);
    return 0;
}

/* If the reader has gone, the node finds its own output closed, and does as `weir run` would. */
static void take_rows(struct call *call)
{
    buffer_append(&call->printed.rows, call->news.bytes.data, call->news.bytes.length);
    int result = relay_rows(&call->team->relay, &call->printed);
    if (result < 0)
        team_tell_all(call->team, WORD_READER_GONE);
    if (result < 0 && result != -EPIPE)
        team_end(call->team, PHASE_ENDING, result);
}

static int follow_node(struct call *call)
{
    struct fate *fate = &call->visit->fate;
    do {
        TRY(await_news(call));
        if (word_of(&call->news) == WORD_ROWS)
            take_rows(call);
        if (word_of(&call->news) == WORD_STARTED)
            notice(&call->team->relay.notices, "%s is process %" PRId64 " on %s",
                   call->printed.node, call->news.value, call->visit->destination);
    } while (word_of(&call->news) != WORD_FATE);
    TRY(word_unpack(&call->news, fate, sizeof *fate));
    fate->error.message[sizeof fate->error.message - 1] = '\0';
    fate->report.transport[sizeof fate->report.transport - 1] = '\0';
    return 0;
}

static void hear_last_words(struct call *call)
{
    int64_t deadline = clock_now() + LAST_WORDS_MS * NS_PER_MS;
    while (call->messages >= 0 && clock_now() < deadline &&
           poll(&(struct pollfd){ call->messages, POLLIN, 0 }, 1, LAST_WORDS_MS) > 0)
        take_messages(call);
}

static int describe_loss(const struct call *call, int status)
{
    const char *destination = call->visit->destination;
    if (call->has_hung_up && WIFEXITED(status) && WEXITSTATUS(status) == 127)
        return error_set(ECONNRESET,
                         "a command was not found; it takes ssh here, and weir at the "
                         "same path on %s as here",
                         destination);
    const char *loss = call->was_greeted ? "lost the line to" : "cannot reach";
    if (call->has_hung_up) /* ssh has said why */
        return error_set(ECONNRESET, "%s %s", loss, destination);
    return error_wrap("%s %s", loss, destination);
}

static int converse(struct call *call)
{
    int result = start_node(call) ?: follow_node(call);
    team_set_line(call->team, call->visit->node, -1);
    if (result == 0 || call->has_hung_up)
        hear_last_words(call);
    int status = line_cut(&call->line);
    return result == -ECONNRESET ? describe_loss(call, status) : result;
}

int visit_host(struct visit *visit)
{
    int messages[2];
    if (pipe2(messages, O_CLOEXEC) < 0)
        return error_errno("cannot start an agent");
    struct call call = { visit, visit->team, .messages = messages[0],
                         .printed.node = visit->team->cluster.nodes[visit->node].name };
    int result = dial(&call, messages[1]);
    close(messages[1]);
    if (result == 0)
        result = converse(&call);
    if (call.messages >= 0)
        close(call.messages);
    buffer_free(&call.news.bytes);
    buffer_free(&call.printed.rows);
    buffer_free(&call.printed.messages);
    return result;
}
