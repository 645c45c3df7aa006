/* What the director and an agent say to each other, over any stream of bytes. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* The comments give a message's value and bytes, and after the arrow those of its NEWS_REPLY. */
enum message_kind {
    /* To an agent. */
    ORDER_SET_UP,   /* the node's number; the strings of enum setting -> address, scratch folder */
    ORDER_OWN_DISK, /* puts the state where it can be filled, if possible */
    ORDER_CLUSTER,  /* the secret, the cluster file */
    ORDER_START,    /* the rate, as a double */
    ORDER_SIGNAL,   /* its number */
    ORDER_TRAP,     /* a struct trap */
    ORDER_DAMAGE,   /* a struct damage_order -> the file, what was done */
    ORDER_UNDAMAGE, /* -> */
    ORDER_FILL,     /* -> whether the state's file system is now full */
    ORDER_FAIL_WRITES, /* as if it were */
    ORDER_MAKE_ROOM,   /* undoes the last two -> */
    ORDER_OUTPUT,      /* a sink's number -> its committed rows */
    ORDER_END,         /* whether to keep the scratch folder */
    /* To the director. */
    NEWS_REPLY,
    NEWS_REFUSAL, /* an order failed: the error's code and message */
    NEWS_POINT,   /* the node has passed this fault point */
    NEWS_TRAPPED, /* it is about to die at this one */
    NEWS_NOTICE,  /* a line that `weir run` would have printed */
    NEWS_ROWS,    /* the job has ended, and has read this many; the transport */
    NEWS_ERROR,   /* the job has failed: the error's code and message */
    NEWS_EXIT,    /* the node's process is gone: its wait status */
};

enum setting { SETTING_FOLDER, SETTING_HOST, SETTING_LABEL, SETTING_JOB, SETTING_WORDS };

struct message {
    enum message_kind kind;
    int64_t value;
    struct buffer bytes;
};

/* A short message is one write, so the threads of a node can share a pipe. */
int wire_send(int fd, enum message_kind kind, int64_t value, const void *bytes, size_t length);
int wire_send_error(int fd, enum message_kind kind);

/* Returns 1, or 0 at the end of the stream. Reuses the message's buffer. */
int wire_receive(int fd, struct message *message);

/* Makes the error that a message carries the latest. */
int wire_raise(struct message *message);

/* Several strings travel as one, each with its NUL. */
void wire_add_string(struct buffer *bytes, const char *string);
char *wire_string(struct buffer *bytes, int index); /* NULL after the last */
