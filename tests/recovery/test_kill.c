/* A process that takes snapshots without pause is killed at random points. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/recovery/fixture.h"

/* Writes the number of each committed snapshot to `fd`, and returns only on failure. */
static void take_snapshots(int fd)
{
    int result = restart();
    for (; result == 0; result = model_advance(&model)) {
        uint64_t number = model_committed(&model);
        if (write(fd, &number, sizeof number) < 0)
            return;
    }
    fprintf(stderr, "%s\n", error_last()->message);
}

/* Returns the last snapshot that the process called committed. */
static uint64_t run_and_kill(uint64_t reports_awaited)
{
    int pipe_ends[2], status;
    uint64_t reported = 0;
    assert_int_equal(pipe(pipe_ends), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        close(pipe_ends[0]);
        take_snapshots(pipe_ends[1]);
        _exit(1);
    }
    close(pipe_ends[1]);
    for (; reports_awaited > 0; reports_awaited--)
        assert_int_equal(read(pipe_ends[0], &reported, sizeof reported), sizeof reported);
    usleep(random_below(&seed, 100 << random_below(&seed, 9)));
    kill(child, SIGKILL);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    while (read(pipe_ends[0], &reported, sizeof reported) > 0)
        ;
    close(pipe_ends[0]);
    return reported;
}

static void check_survivor(uint64_t reported)
{
    assert_ok(restart());
    assert_true(model_committed(&model) >= reported);
    assert_ok(model_check(&model, model_committed(&model)));
}

/* As when another node has the commit record of a part that this one has only prepared. */
static void check_prepared_part(void)
{
    model_close(&model);
    assert_ok(model_open(&model, &folder));
    struct commit_record record = model_history(&model)->prepared.record;
    if (record.id.number == 0)
        return;
    assert_ok(model_restore_to(&model, record, 0));
    assert_ok(model_check(&model, record.id.number));
}

static void committed_and_prepared_snapshots_survive(void **state)
{
    (void)state;
    for (int life = 0; life < 40; life++) {
        model_close(&model);
        uint64_t reported = run_and_kill(random_below(&seed, 3));
        if (life % 2)
            check_prepared_part();
        check_survivor(reported);
    }
}

static void a_half_made_folder_opens(void **state)
{
    (void)state;
    for (int life = 0; life < 15; life++) {
        model_close(&model);
        folder = scratch_folder();
        check_survivor(run_and_kill(0));
        advance(1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(committed_and_prepared_snapshots_survive),
        TEST(a_half_made_folder_opens),
    };
    /* libpmem chooses how to flush once for each process, so a child takes the path for DAX. */
    pid_t child = fork();
    if (child == 0) {
        setenv("PMEM_IS_PMEM_FORCE", "1", 1);
        return cmocka_run_group_tests_name("as on DAX", tests, NULL, NULL);
    }
    int status = 1;
    if (child > 0)
        waitpid(child, &status, 0);
    return cmocka_run_group_tests(tests, NULL, NULL) || status;
}
