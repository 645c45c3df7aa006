/* What the director and an agent say to each other, over any stream of bytes. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* The comments give a message's value and bytes, and after the arrow those of its NEWS_REPLY. */
enum message_kind {
    /* To an agent. */
    ORDER_OPEN_NETWORK, /* -> the router's process id */
    ORDER_JOIN_NETWORK, /* the node's number; that id -> */
    ORDER_PLUG,         /* the node's number -> */
    ORDER_SET_UP,       /* the node's number or -1; enum setting -> address, scratch folder */
    ORDER_SHARE_OUTPUT, /* the folder -> */
    ORDER_START_ETCD,   /* at that address -> */
    ORDER_OWN_DISK,     /* puts the state where it can be filled, if possible */
    ORDER_CLUSTER,      /* the secret, the cluster file */
    ORDER_START,        /* a struct birth */
    ORDER_SIGNAL,       /* its number */
    ORDER_TRAP,         /* a struct trap */
    ORDER_DAMAGE,       /* a struct damage_order -> the file, what was done */
    ORDER_UNDAMAGE,     /* -> */
    ORDER_FILL,         /* -> whether the state's file system is now full */
    ORDER_FAIL_WRITES,  /* as if it were */
    ORDER_MAKE_ROOM,    /* undoes the last two -> */
    ORDER_LOSE_DISK,    /* removes the state folder -> */
    ORDER_CUT_OFF,      /* a struct cut -> */
    ORDER_HEAL,         /* the same */
    ORDER_OUTPUT,       /* a sink's number -> its committed rows */
    ORDER_END,          /* whether to keep the scratch folder */
    /* To the director. */
    NEWS_REPLY,
    NEWS_REFUSAL, /* an order failed: the error's code and message */
    NEWS_POINT,   /* the node has passed this fault point */
    NEWS_COMMIT,  /* it has recorded one: how many since it restored */
    NEWS_TRAPPED, /* it is about to die or freeze at this point */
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
