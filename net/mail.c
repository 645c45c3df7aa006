#include "net/mail.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Empties `from` onto the end of `to`. */
static void letters_move(struct letters *to, struct letters *from)
{
    if (!from->first)
        return;
    *(to->first ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    *from = (struct letters){ 0 };
}

void letters_push(struct letters *letters, struct letter *letter)
{
    letter->next = NULL;
    letters_move(letters, &(struct letters){ letter, letter });
}

int letters_add(struct letters *letters, int node, const void *bytes, size_t length)
{
    struct letter *letter = malloc(sizeof *letter + length);
    if (!letter)
        return error_no_memory();
    letter->node = node;
    letter->length = length;
    if (length)
        memcpy(letter->bytes, bytes, length);
    letters_push(letters, letter);
    return 0;
}

struct letter *letters_pop(struct letters *letters)
{
    struct letter *letter = letters->first;
    if (letter)
        letters->first = letter->next;
    return letter;
}

void letters_free(struct letters *letters)
{
    while (letters->first)
        free(letters_pop(letters));
}

static void wake(struct waker *waker)
{
    if (waker)
        waker_wake(waker);
}

void mail_open(struct mail *mail, struct waker *coordinator, struct waker *mesh_thread)
{
    *mail = (struct mail){
        .coordinator = coordinator,
        .mesh_thread = mesh_thread,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
}

void mail_close(struct mail *mail)
{
    letters_free(&mail->inbox);
    letters_free(&mail->outbox);
    pthread_mutex_destroy(&mail->lock);
}

void mail_send(struct mail *mail, struct letters *letters)
{
    pthread_mutex_lock(&mail->lock);
    letters_move(&mail->outbox, letters);
    pthread_mutex_unlock(&mail->lock);
    wake(mail->mesh_thread);
}

int mail_check(const struct mail *mail)
{
    if (mail->state == MESH_WHOLE)
        return 0;
    pthread_mutex_t *lock = (pthread_mutex_t *)&mail->lock;
    pthread_mutex_lock(lock);
    error_record(ECONNRESET, "%s", mail->reason);
    pthread_mutex_unlock(lock);
    return -ECONNRESET;
}

int mail_receive(struct mail *mail, struct mesh_message *message)
{
    int result = 0;
    pthread_mutex_lock(&mail->lock);
    struct letter *letter = letters_pop(&mail->inbox);
    if (!letter && mail->state == MESH_BROKEN)
        result = error_set(ECONNRESET, "%s", mail->reason);
    if (!letter && mail->state != MESH_WHOLE && mail->stance == STANCE_WORKING) {
        mail->stance = STANCE_NOTICED;
        wake(mail->mesh_thread);
    }
    pthread_mutex_unlock(&mail->lock);
    if (!letter)
        return result;

    message->from = letter->node;
    message->length = letter->length;
    memcpy(message->bytes, letter->bytes, letter->length);
    free(letter);
    return 1;
}

void mail_announce_close(struct mail *mail)
{
    pthread_mutex_lock(&mail->lock);
    mail->stance = STANCE_CLOSING;
    pthread_mutex_unlock(&mail->lock);
    wake(mail->mesh_thread);
}

enum stance mail_collect(struct mail *mail, struct letters *letters)
{
    pthread_mutex_lock(&mail->lock);
    letters_move(letters, &mail->outbox);
    enum stance stance = mail->stance;
    pthread_mutex_unlock(&mail->lock);
    return stance;
}

void mail_set_state(struct mail *mail, enum mesh_state state, const char *reason)
{
    pthread_mutex_lock(&mail->lock);
    snprintf(mail->reason, sizeof mail->reason, "%s", reason);
    mail->state = state;
    pthread_mutex_unlock(&mail->lock);
    wake(mail->coordinator);
}

void mail_deliver(struct mail *mail, struct letters *letters)
{
    if (!letters->first)
        return;
    pthread_mutex_lock(&mail->lock);
    if (mail->state != MESH_BROKEN)
        letters_move(&mail->inbox, letters);
    pthread_mutex_unlock(&mail->lock);
    letters_free(letters);
    wake(mail->coordinator);
}
