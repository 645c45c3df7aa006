/*
 * What a minder and an agent say to each other, in the drill's framing. The agent greets, the
 * minder sends the parcel and starts the node, and the agent relays its rows and then its fate.
 * Each side takes the other for lost once it has been silent for the timeout.
 */
#pragma once

#include "base/error.h"
#include "tools/drill/wire.h"
#include "tools/launch/launch.h"

/* The comments give a message's value and bytes. */
enum word {
    /* To an agent. */
    WORD_PARCEL,      /* an enum part; its bytes */
    WORD_START,       /* a struct start */
    WORD_STOP,        /* whether to kill the node if it has not stopped within the timeout */
    WORD_READER_GONE, /* nobody reads the rows any more */
    /* Both ways. */
    WORD_PULSE,
    /* To the minder. */
    WORD_HELLO,   /* protocol_version(); the release */
    WORD_STARTED, /* the node's process id */
    WORD_ROWS,    /* what the node has printed, cut anywhere */
    WORD_FATE,    /* a struct fate */
};

enum { PULSES_PER_TIMEOUT = 5 };

struct start {
    enum weir_format format; /* which depends on the launcher's standard output */
    bool is_restart;
};

struct fate {
    bool has_returned; /* rather than died */
    int wait_status;
    struct error error;
    struct weir_report report;
};

/* The report of a run that did nothing. */
#define REPORT_EMPTY                                           \
    ((struct weir_report){ .size = sizeof(struct weir_report), \
                           .transport = "none",                \
                           .first_row_ms = -1,                 \
                           .prefetch_ms = -1,                  \
                           .rebuilt_ms = -1 })

/* Tells apart the builds of one release whose structs differ. */
static inline int64_t protocol_version(void)
{
    return sizeof(struct fate) << 16 | sizeof(struct start);
}

static inline int word_send(int fd, enum word word, int64_t value, const void *bytes, size_t length)
{
    return wire_send(fd, (enum message_kind)word, value, bytes, length);
}

static inline enum word word_of(const struct message *message)
{
    return (enum word)message->kind;
}

/* Copies out the struct that a message carries. */
int word_unpack(const struct message *message, void *into, size_t size);

int protocol_timeout(const struct launch_options *launch, int64_t *timeout);
