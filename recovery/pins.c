#include "recovery/pins.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/files.h"

enum { GATE = 0 };
#define JOB_PATIENCE NS_PER_SECOND
#define READER_PATIENCE (10 * NS_PER_SECOND)

static struct flock bytes(short type, uint64_t first, uint64_t last)
{
    return (struct flock){ type, SEEK_SET, (off_t)first, (off_t)(last - first + 1), 0 };
}

static int set(const struct pins *pins, short type, uint64_t first, uint64_t last)
{
    struct flock lock = bytes(type, first, last);
    return first > last ? 0 : fcntl(pins->fd, F_OFD_SETLK, &lock);
}

int pins_open(struct pins *pins, const char *folder, bool is_job)
{
    struct path path;
    *pins = (struct pins){ -1, is_job };
    TRY(path_format(&path, "%s/catalog", folder));
    pins->fd = open(path.text, (is_job ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    return pins->fd < 0 ? error_errno("cannot open %s", path.text) : 0;
}

void pins_close(struct pins *pins)
{
    if (pins->fd >= 0)
        close(pins->fd);
    pins->fd = -1;
}

void pins_enter(const struct pins *pins)
{
    int64_t deadline = clock_now() + (pins->is_job ? JOB_PATIENCE : READER_PATIENCE);
    while (set(pins, pins->is_job ? F_WRLCK : F_RDLCK, GATE, GATE) < 0 && errno == EAGAIN &&
           clock_now() < deadline)
        usleep(200);
}

void pins_leave(const struct pins *pins)
{
    set(pins, F_UNLCK, GATE, GATE);
}

void pins_hold(const struct pins *pins, uint64_t first, uint64_t last)
{
    first = MAX(first, GATE + 1);
    set(pins, F_RDLCK, first, last);
    set(pins, F_UNLCK, GATE + 1, first - 1);
    set(pins, F_UNLCK, last + 1, PINS_LAST);
}

bool pins_are_holding(const struct pins *pins, uint64_t number)
{
    struct flock lock = bytes(F_WRLCK, number, number);
    return fcntl(pins->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
