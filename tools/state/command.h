/* `weir state`: looks into state folders, checks them, and copies snapshots out and in. */
#pragma once

/* argv[0] is "state". Returns the exit status. */
int state_main(int argc, char **argv);
