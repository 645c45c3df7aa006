/*
 * A bootstrap connection: TCP that carries small records of fixed size, and never blocks. It reads
 * no byte beyond the record asked for, so the tcp provider can take the socket over afterwards.
 *
 * Records here and in the providers are plain structs with no padding, little-endian.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "net/address.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records travel as they lie in memory");

enum { WIRE_RECORD_MAX = 768 };

struct wire {
    int fd;        /* -1 when closed */
    size_t filled; /* bytes of the next record that have come */
    uint8_t record[WIRE_RECORD_MAX];
};

/* What follows the handshake. Every note has the same size. */
struct note {
    uint64_t kind;
    uint8_t body[88];
};

enum { NOTE_ROSTER = 1, NOTE_OFFER, NOTE_READY, NOTE_BEAT };

/*
 * Starts to connect; the socket becomes writable when that ends either way. `patience` is how many
 * ns the other machine may stay mute before the connection counts as broken.
 */
int wire_dial(struct wire *wire, const struct address *to, int64_t patience);

/* 1 with a connection, or 0 if none waits. */
int wire_accept(struct wire *wire, int listener, struct address *from, int64_t patience);

/* 1 with a whole record, 0 if it has not all come, or -ECONNRESET. */
int wire_read(struct wire *wire, void *record, size_t size);

/* Fails with -ECONNRESET. */
int wire_write(struct wire *wire, const void *record, size_t size);

void wire_close(struct wire *wire);

/* Records that a connection ended, with `errnum` or with 0 for a plain close: -ECONNRESET. */
int connection_lost(int errnum);
