#include "tools/drill/signals.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "base/error.h"

static const int stops[] = { SIGINT, SIGTERM, SIGHUP };

int signals_hold(void)
{
    sigset_t set;
    sigemptyset(&set);
    signal(SIGINT, SIG_DFL); /* a script's `&` ignores it, and `weir run` heeds it even so */
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        struct sigaction action;
        /* A blocked signal is kept even if it is ignored, which would defeat nohup. */
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, stops[i]);
    }
    int fd = signalfd(-1, &set, SFD_CLOEXEC);
    if (fd < 0)
        return error_errno("cannot watch for signals");
    sigaddset(&set, SIGPIPE);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, no child could be waited for */
    return fd;
}

int signals_pending(void)
{
    sigset_t set;
    sigpending(&set);
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (sigismember(&set, stops[i]))
            return stops[i];
    return 0;
}

void signals_release(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
