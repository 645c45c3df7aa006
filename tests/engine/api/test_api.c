/* The public API, in the ways that the command does not use it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/base/support.h"
#include "weir/weir.h"

#define NUMBERS(last)                                                                        \
    "CREATE TABLE t (n BIGINT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence'," \
    "'fields.n.start' = '1', 'fields.n.end' = '" last "'); SELECT n FROM t"

static struct weir_job *open_text(const char *text)
{
    return weir_job_open(&(struct weir_sql){ sizeof(struct weir_sql), .text = text });
}

static void a_job_runs_again_and_prints_where_it_is_told(void **state)
{
    (void)state;
    struct weir_job *job = open_text(NUMBERS("2"));
    assert_non_null(job);
    struct weir_options options = { sizeof options, .workers = 1,
                                    .output_fd = memfd_create("output", 0) };
    assert_int_equal(weir_run(job, &options, NULL), 0);
    options.format = WEIR_FORMAT_JSON;
    assert_int_equal(weir_run(job, &options, NULL), 0);
    char printed[64] = "";
    assert_true(pread(options.output_fd, printed, sizeof printed - 1, 0) > 0);
    assert_string_equal(printed, "n\n1\n2\n{\"n\":1}\n{\"n\":2}\n");
    close(options.output_fd);
    weir_job_close(job);
}

struct listener {
    struct weir_job *job;
    int fd;
};

static void *stop_at_the_first_output(void *argument)
{
    const struct listener *listener = argument;
    char bytes[4096];
    for (bool first = true; read(listener->fd, bytes, sizeof bytes) > 0; first = false)
        if (first)
            weir_stop(listener->job);
    return NULL;
}

static void another_thread_can_stop_a_job(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    struct listener listener = { open_text(NUMBERS("9999999999")), ends[0] };
    assert_non_null(listener.job);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, stop_at_the_first_output, &listener), 0);

    struct weir_options options = { sizeof options, .output_fd = ends[1] };
    struct weir_report report = { .size = sizeof report };
    assert_int_equal(weir_run(listener.job, &options, &report), 0);
    assert_false(report.finished);
    assert_true(report.rows_in > 0 && report.rows_out == report.rows_in);
    close(ends[1]);
    pthread_join(thread, NULL);
    close(ends[0]);
    weir_job_close(listener.job);
}

static void a_caller_may_know_fewer_fields(void **state)
{
    (void)state;
    struct weir_job *job = open_text(NUMBERS("2"));
    assert_non_null(job);
    struct weir_options options = { offsetof(struct weir_options, state),
                                    .output_fd = memfd_create("output", 0), .nodes = -1 };
    struct weir_report report = { offsetof(struct weir_report, rows_out), .rows_out = 77 };
    assert_int_equal(weir_run(job, &options, &report), 0);
    assert_int_equal(report.rows_in, 2);
    assert_int_equal(report.rows_out, 77);

    options.size = sizeof options;
    assert_int_equal(weir_run(job, &options, NULL), -EINVAL);
    assert_non_null(strstr(weir_error(), "nodes"));
    close(options.output_fd);
    weir_job_close(job);
}

int main(void)
{
    struct path cache = scratch_folder();
    setenv("XDG_CACHE_HOME", cache.text, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_runs_again_and_prints_where_it_is_told),
        cmocka_unit_test(another_thread_can_stop_a_job),
        cmocka_unit_test(a_caller_may_know_fewer_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
