/*
 * A provider for the threads of one process that does the worst that net/provider.h allows, as a
 * seed decides, and notes any rule that its caller breaks:
 *
 * - A write first fills its destination with junk. Halves of writes then land in any order.
 * - Arrivals and completions are late, so a credit often overtakes its write's completion.
 * - A send slot stays taken until a later signalled write has completed and been polled.
 * - A write that might find no receive posted is a violation: there are no retries.
 * - A sleeper is woken only if it has armed the endpoint, and only once.
 */
#pragma once

#include "net/provider.h"

struct fake;

struct fake *fake_open(uint64_t seed);
const struct provider *fake_provider(struct fake *fake);

/* Returns the first violation, or NULL. */
const char *fake_close(struct fake *fake);

/* Breaks one connection, with what is in flight, when this many more writes have been posted. */
void fake_drop_after(struct fake *fake, uint64_t writes);

/* While muted, nothing arrives or completes, and nobody hears of a hang-up. */
void fake_mute(struct fake *fake, bool muted);

/* Makes up an arrival at the dialling end of the newest connection. `word` fills its mailboxes. */
void fake_forge(struct fake *fake, struct arrival arrival, uint64_t word);
