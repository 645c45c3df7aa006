/* Other processes that an agent needs: `ip`, `cp`, `etcd`, and a scout. */
#pragma once

#include <sys/types.h>

/*
 * Starts a program from PATH, which dies with this process. It gets no environment, so nothing that
 * the user has set for their own use of it applies. `output` takes its errors too.
 */
pid_t program_start(char *const *words, int input, int output);

/* Runs one to its end. If it fails, the error has what it printed. */
int program_run(char *const *words, const char *input);

/* Fails with the end of what a program has written to this file. */
int program_blame(const char *name, int output);

/* Makes the attempt in a child, for one that leaves no way back. Fails as it does. */
int program_scout(int (*attempt)(void));
