/*
 * SIGINT, SIGTERM and SIGHUP stay blocked in the drill's own processes. Each notices them where it
 * waits, and then leaves by the usual way, which cleans up.
 */
#pragma once

/* Blocks them, and SIGPIPE. Returns a descriptor that is readable once one has come. */
int signals_hold(void);

/* The one that has come, or 0. */
int signals_pending(void);

/* For a child that is to do something else; and at the end, to die of the one that came. */
void signals_release(void);
