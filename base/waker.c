#include "base/waker.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

int waker_open(struct waker *waker)
{
    atomic_init(&waker->armed, false);
    waker->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return waker->fd < 0 ? error_errno("cannot create an eventfd") : 0;
}

void waker_close(struct waker *waker)
{
    if (waker->fd >= 0)
        close(waker->fd);
    waker->fd = -1;
}

void waker_sleep(struct waker *waker, int other_fd, int64_t deadline)
{
    struct pollfd fds[] = { { waker->fd, POLLIN, 0 }, { other_fd, POLLIN, 0 } };
    int64_t now = clock_now();
    int64_t wait = deadline > now ? deadline - now : 0;
    struct timespec timeout = { wait / NS_PER_SECOND, wait % NS_PER_SECOND };
    eventfd_t count;
    if (ppoll(fds, 2, deadline == NEVER ? NULL : &timeout, NULL) > 0 && fds[0].revents)
        eventfd_read(waker->fd, &count);
    waker_disarm(waker);
}

void waker_wake(struct waker *waker)
{
    if (atomic_exchange(&waker->armed, false))
        eventfd_write(waker->fd, 1);
}
