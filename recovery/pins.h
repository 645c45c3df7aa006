/*
 * How a reader in another process keeps a running job from dropping the snapshots that it reads.
 * Pins are locks on the bytes of the catalog's file, so they end with the process that has them.
 *
 * Byte N pins snapshot N. Byte 0 is the gate: the job holds it while it looks at the pins and saves
 * the catalog, and a reader while it reads the catalog. Neither waits there for long, since the
 * other may be frozen, and checksums tell a reader if that cost it a page.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct pins {
    int fd; /* -1 if closed */
    bool is_job;
};

int pins_open(struct pins *pins, const char *folder, bool is_job);
void pins_close(struct pins *pins);

void pins_enter(const struct pins *pins);
void pins_leave(const struct pins *pins);

/* The reader's: pins these snapshots, present or to come, and no others. */
void pins_hold(const struct pins *pins, uint64_t first, uint64_t last);
#define PINS_LAST (UINT64_C(1) << 62)

/* The job's. */
bool pins_are_holding(const struct pins *pins, uint64_t number);
