#include "tools/drill/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "tools/drill/crew.h"
#include "tools/drill/needs.h"

/* Where snapshots take longer than their interval, the input ends too soon, and is slowed. */
enum { ATTEMPTS = 4, SLOWER = 3 };

/* A drill hangs if it takes this many times as long as it should, and its timeouts on top. */
enum { TIME_MARGIN = 10 };

static int collect(struct run *run, int sink, struct rows *rows)
{
    return crew_read_output(run, sink, &rows->text) ?: rows_fold(rows);
}

static int run_undisturbed(struct run *run, struct answer *answer)
{
    int64_t rows_out = 0;
    TRY(crew_open(run, "undisturbed"));
    TRY(run_finish(run));
    answer->rows_in = run->rows_in;
    answer->time = clock_now() - run->started_at;
    for (int i = 0; i < answer->plan->sink_count; i++) {
        answer->sinks[i].sink = answer->plan->sinks[i];
        TRY(collect(run, i, &answer->sinks[i]));
        rows_out += answer->sinks[i].count;
    }
    printf("undisturbed: %" PRId64 " rows in, %" PRId64 " out, in %.3f s", answer->rows_in,
           rows_out, (double)answer->time / NS_PER_SECOND);
    if (run->count > 1)
        printf(", on %d nodes over %s", run->count, run->transport);
    puts(rows_out ? "" : "; with no output, a drill shows little");
    return answer->rows_in ? 0 : error_set(EINVAL, "the job has no input to drill with");
}

int answer_find(struct answer *answer, const struct setup *setup)
{
    answer->sinks = calloc((size_t)answer->plan->sink_count, sizeof *answer->sinks);
    if (!answer->sinks)
        return error_no_memory();
    struct run run = { .setup = setup };
    int result = run_undisturbed(&run, answer);
    run.timeline = stdout;
    crew_close(&run, setup->options.keep && result != -ECANCELED);
    return result < 0 ? error_wrap("the undisturbed run") : 0;
}

void answer_free(struct answer *answer)
{
    for (int i = 0; answer->sinks && i < answer->plan->sink_count; i++)
        rows_free(&answer->sinks[i]);
    free(answer->sinks);
}

static int check_output(struct run *run, const struct answer *answer)
{
    bool differs = false;
    for (int i = 0; i < answer->plan->sink_count; i++) {
        struct rows got = { .sink = answer->sinks[i].sink };
        int result = collect(run, i, &got) ?: rows_compare(&answer->sinks[i], &got, run->timeline);
        rows_free(&got);
        TRY(result);
        differs |= result;
    }
    return differs ? error_set(EBADMSG, "the output differs from the undisturbed run's") : 0;
}

static int run_disturbed(struct run *run, const struct schedule *schedule, struct trial *trial)
{
    char label[32];
    snprintf(label, sizeof label, "seed-%" PRId64, trial->seed);
    trial->effect_count = 0;
    TRY(crew_open(run, label));
    for (int node = 0; node < run->count; node++) {
        bool own_disk = false;
        for (const struct fault *f = schedule->faults; f < schedule->faults + schedule->count; f++)
            own_disk |= f->node == node && fault_kinds[f->kind].needs & NEED_OWN_DISK;
        if (own_disk)
            TRY(run_tell(run, node, ORDER_OWN_DISK, 0, NULL, 0));
        TRY(run_start(run, node));
    }
    run_log(run, "the job starts, at %.0f rows a second%s%s", run->rate,
            run->needs & NEED_ETCD ? ", with etcd" : "",
            run->needs & NEED_NETWORK ? ", over tcp between network namespaces" : "");
    for (int i = 0; i < schedule->count; i++)
        TRY(fault_strike(run, &schedule->faults[i], &trial->effects[trial->effect_count++]));
    TRY(run_finish(run));
    run_log(run, "the job has finished");
    return 0;
}

static enum verdict judge(const struct trial *trial, int result)
{
    if (result < 0)
        return result == -ECANCELED ? VERDICT_INTERRUPTED : VERDICT_FAILED;
    for (int i = 0; i < trial->effect_count; i++)
        if (!trial->effects[i].fired)
            return VERDICT_INCOMPLETE;
    return VERDICT_PASSED;
}

static void announce(const struct run *run, const struct trial *trial, bool is_last)
{
    if (trial->verdict == VERDICT_PASSED)
        run_log(run, "passed: the output is the same");
    else if (trial->verdict == VERDICT_INTERRUPTED)
        run_log(run, "interrupted");
    else if (trial->verdict == VERDICT_FAILED)
        run_log(run, "FAILED: %s", error_last()->message);
    else if (is_last)
        run_log(run, "INCOMPLETE: the output is the same, but a fault never fired; the job needs "
                     "more input or a lower --rate");
    else
        run_log(run, "the output is the same, but a fault never fired; once more, slower");
}

static int64_t time_limit(const struct setup *setup, const struct answer *answer, double rate)
{
    /* Sources get equal shares of the rate, whatever their sizes. */
    double paced = (double)answer->rows_in * answer->plan->sink_count / rate * NS_PER_SECOND;
    double limit = TIME_MARGIN * (paced + (double)answer->time) +
                   (SCHEDULE_MAX + 1) * (double)setup->options.timeout;
    return (int64_t)MIN(limit, (double)(NEVER / 2));
}

static double pace(const struct setup *setup, const struct answer *answer,
                   const struct schedule *schedule)
{
    double interval = (double)setup->options.snapshot_interval / NS_PER_SECOND;
    return (double)answer->rows_in / (schedule_snapshots(schedule) * interval);
}

void trial_run(struct trial *trial, const struct setup *setup, const struct answer *answer,
               FILE *timeline)
{
    struct schedule schedule = schedule_draw(setup, trial->seed);
    fprintf(timeline, "\nseed %" PRId64 ":", trial->seed);
    for (int i = 0; i < schedule.count; i++)
        fprintf(timeline, "%s %s", i ? "," : "", fault_kinds[schedule.faults[i].kind].name);
    fputc('\n', timeline);

    bool has_rate = setup->options.run.rate > 0, is_last = false;
    double rate = has_rate ? setup->options.run.rate : pace(setup, answer, &schedule);
    for (int attempt = 1; !is_last; attempt++) {
        struct run run = { setup, timeline, rate, schedule.needs,
                           .time_limit = time_limit(setup, answer, rate) };
        trial->verdict =
            judge(trial, run_disturbed(&run, &schedule, trial) ?: check_output(&run, answer));
        is_last = trial->verdict != VERDICT_INCOMPLETE || has_rate || attempt == ATTEMPTS;
        announce(&run, trial, is_last);
        bool is_wanted = setup->options.keep && is_last && trial->verdict != VERDICT_INTERRUPTED;
        crew_close(&run, is_wanted || trial->verdict == VERDICT_FAILED);
        rate /= SLOWER;
    }
    if (trial->verdict == VERDICT_FAILED || trial->verdict == VERDICT_INCOMPLETE)
        fprintf(timeline, "  replay: %.*s --seed %" PRId64 "\n", (int)setup->options.replay.length,
                setup->options.replay.data, trial->seed);
}
