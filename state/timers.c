#include "state/timers.h"

static struct timer get(struct space *timers, uint64_t i)
{
    return *(const struct timer *)space_read(timers, i * sizeof(struct timer));
}

static void set(struct space *timers, uint64_t i, struct timer timer)
{
    *(struct timer *)space_write(timers, i * sizeof(struct timer)) = timer;
}

void timers_add(struct space *timers, struct timer timer)
{
    uint64_t i = space_get(timers, 0) + 1;
    space_set(timers, 0, i);
    for (; i > 1 && get(timers, i / 2).time > timer.time; i /= 2)
        set(timers, i, get(timers, i / 2));
    set(timers, i, timer);
}

int64_t timers_next(struct space *timers)
{
    return space_is_blank(timers) || !space_get(timers, 0) ? TIMER_NONE : get(timers, 1).time;
}

struct timer timers_take(struct space *timers)
{
    uint64_t count = space_get(timers, 0), i = 1;
    struct timer first = get(timers, 1), last = get(timers, count);
    space_set(timers, 0, count - 1);
    for (uint64_t child; (child = 2 * i) < count; i = child) {
        if (child + 1 < count && get(timers, child + 1).time < get(timers, child).time)
            child++;
        if (get(timers, child).time >= last.time)
            break;
        set(timers, i, get(timers, child));
    }
    set(timers, i, last);
    return first;
}
