/* What passes between the coordinator and the mesh thread: control messages, and the mesh's end. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "net/mesh.h"

struct letter {
    struct letter *next;
    int node; /* whom it is from, or for */
    size_t length;
    uint8_t bytes[];
};

/* First in, first out. A zeroed queue is empty. */
struct letters {
    struct letter *first, *last;
};

int letters_add(struct letters *letters, int node, const void *bytes, size_t length);
void letters_push(struct letters *letters, struct letter *letter);
/* The caller frees it. NULL if there is none. */
struct letter *letters_pop(struct letters *letters);
void letters_free(struct letters *letters);

/*
 * A node that leaves in good order may have done so because of a message that is still on its way
 * to us from a third node. So the mesh is first ENDING, and is BROKEN only when every other node's
 * coordinator has noticed too, and what it sent before has arrived. A failure breaks it at once.
 */
enum mesh_state { MESH_WHOLE, MESH_ENDING, MESH_BROKEN };

enum { REASON_MAX = 504 };

/* How far the coordinator has come. It only moves forward. */
enum stance { STANCE_WORKING, STANCE_NOTICED, STANCE_CLOSING };

struct mail {
    struct waker *coordinator, *mesh_thread;

    pthread_mutex_t lock; /* guards all below */
    struct letters inbox, outbox;
    enum stance stance;
    _Atomic enum mesh_state state; /* so that checking a whole mesh takes no lock */
    char reason[REASON_MAX];
};

void mail_open(struct mail *mail, struct waker *coordinator, struct waker *mesh_thread);
void mail_close(struct mail *mail);

/* The coordinator's side. `mail_receive` is as mesh_receive(). */
void mail_send(struct mail *mail, struct letters *letters);
int mail_receive(struct mail *mail, struct mesh_message *message);
void mail_announce_close(struct mail *mail);

/* The mesh thread's side. `mail_collect` takes all that was sent before the stance it returns. */
enum stance mail_collect(struct mail *mail, struct letters *letters);
void mail_set_state(struct mail *mail, enum mesh_state state, const char *reason);

/* Any thread. As mesh_check(). */
int mail_check(const struct mail *mail);

/* Either thread. Letters that come after the break are dropped. */
void mail_deliver(struct mail *mail, struct letters *letters);
