/* Persistent memory, and the folder for snapshots. */
#pragma once

#include "tools/doctor/findings.h"

/* `root` goes before "/sys" and "/proc". */
void check_dax(struct findings *findings, const char *root);

/* Tries a file in the folder, or in the nearest one above that exists, and leaves nothing. */
void check_state(struct findings *findings, const char *folder);
