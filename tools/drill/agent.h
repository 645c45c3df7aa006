/* `weir drill --agent`: obeys the orders of wire.h, on standard input and output. */
#pragma once

#define AGENT_OPTION "--agent"

/* However its director ends, it leaves no node behind, and no files unless it was told to. */
int agent_run(void);
