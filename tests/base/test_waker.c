#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/waker.h"
#include "tests/base/support.h"

enum { TURNS = 4000 };

/* Two threads take turns. They sleep with no deadline, so one lost wake-up hangs the test. */
static struct waker wakers[2];
static atomic_int turn;

static void *play(void *argument)
{
    struct waker *own = argument;
    int self = (int)(own - wakers);
    for (int next = self; next < TURNS; next += 2) {
        for (waker_arm(own); turn != next; waker_arm(own))
            waker_sleep(own, -1, NEVER);
        waker_disarm(own);
        turn++;
        waker_wake(&wakers[!self]);
    }
    return NULL;
}

static void no_wake_up_is_lost(void **state)
{
    (void)state;
    pthread_t other;
    assert_ok(waker_open(&wakers[0]));
    assert_ok(waker_open(&wakers[1]));
    assert_int_equal(pthread_create(&other, NULL, play, &wakers[1]), 0);
    play(&wakers[0]);
    pthread_join(other, NULL);
    assert_int_equal(turn, TURNS);
    waker_close(&wakers[0]);
    waker_close(&wakers[1]);
}

static void a_deadline_or_another_descriptor_ends_the_sleep(void **state)
{
    (void)state;
    struct waker waker;
    assert_ok(waker_open(&waker));
    waker_wake(&waker); /* not armed, so this must leave nothing behind */
    int64_t deadline = clock_now() + 2 * NS_PER_MS;
    waker_arm(&waker);
    waker_sleep(&waker, -1, deadline);
    assert_true(clock_now() >= deadline);

    int readable = eventfd(1, EFD_CLOEXEC);
    waker_arm(&waker);
    waker_sleep(&waker, readable, NEVER);
    assert_false(waker.armed);
    close(readable);
    waker_close(&waker);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_wake_up_is_lost),
        cmocka_unit_test(a_deadline_or_another_descriptor_ends_the_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
