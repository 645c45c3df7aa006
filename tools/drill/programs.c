#include "tools/drill/programs.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "tools/drill/signals.h"

pid_t program_start(char *const *words, int input, int output)
{
    pid_t parent = getpid(), pid = fork();
    if (pid)
        return pid < 0 ? error_errno("cannot start %s", words[0]) : pid;
    signals_release();
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(output, STDERR_FILENO) >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
        getppid() == parent)
        execvpe(words[0], words, (char *[]){ NULL });
    dprintf(output, "%s\n", errno == ENOENT ? "it is not on PATH" : strerror(errno));
    _exit(1);
}

static bool succeeds(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

int program_blame(const char *name, int output)
{
    char text[300] = "";
    off_t end = lseek(output, 0, SEEK_END), most = sizeof text - 1;
    ssize_t length = pread(output, text, (size_t)most, MAX(end - most, 0));
    while (length > 0 && text[length - 1] == '\n')
        text[--length] = '\0';
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
    return error_set(ECHILD, "%s failed: %s", name, *text ? text : "it said nothing");
}

static int run_between(char *const *words, const char *text, int input, int output)
{
    if (input < 0 || output < 0 || pwrite(input, text, strlen(text), 0) < 0)
        return error_errno("cannot start %s", words[0]);
    pid_t pid = program_start(words, input, output);
    TRY(pid);
    return succeeds(pid) ? 0 : program_blame(words[0], output);
}

int program_run(char *const *words, const char *input)
{
    int files[] = { memfd_create("input", MFD_CLOEXEC), memfd_create("output", MFD_CLOEXEC) };
    int result = run_between(words, input, files[0], files[1]);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    return result;
}

int program_scout(int (*attempt)(void))
{
    struct error *error =
        mmap(NULL, sizeof *error, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (error == MAP_FAILED)
        return error_no_memory();
    pid_t scout = fork();
    if (scout == 0) {
        if (attempt() < 0)
            *error = *error_last();
        _exit(0);
    }
    int result = 0;
    if (scout < 0 || !succeeds(scout))
        result = error_set(ECHILD, "a child process could not start, or died");
    else if (error->code)
        result = error_raise(error);
    munmap(error, sizeof *error);
    return result;
}
