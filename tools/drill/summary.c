#include "tools/drill/summary.h"

#include <inttypes.h>

#include "base/clock.h"

static void add_time(struct times *times, int64_t time)
{
    times->count += time > 0;
    times->sum += time;
    times->worst = MAX(times->worst, time);
}

void summary_add(struct summary *summary, const struct trial *trial)
{
    summary->verdicts[trial->verdict]++;
    if (trial->verdict == VERDICT_INTERRUPTED)
        return;
    if (trial->verdict != VERDICT_PASSED)
        buffer_printf(&summary->bad_seeds, " %" PRId64, trial->seed);
    for (int i = 0; i < trial->effect_count; i++) {
        const struct effect *effect = &trial->effects[i];
        struct tally *tally = &summary->kinds[effect->kind];
        if (trial->verdict != VERDICT_PASSED) {
            tally->unproven++;
            continue;
        }
        tally->passed++;
        tally->stopped_job += effect->stopped_job;
        for (int wait = 0; wait < WAITS; wait++)
            add_time(&tally->waits[wait], effect->waits[wait]);
    }
}

static void print_times(const struct times *times)
{
    if (times->count)
        printf(" %8.1f %7.1f", (double)times->sum / (double)times->count / NS_PER_MS,
               (double)times->worst / NS_PER_MS);
    else
        printf(" %8s %7s", "-", "-");
}

void summary_print(struct summary *summary)
{
    printf("\n%-18s %6s %7s %8s %16s %16s %16s\n", "", "", "not", "stopped", "first row, ms",
           "next commit, ms", "full copies, ms");
    printf("%-18s %6s %7s %8s", "fault", "passed", "passed", "the job");
    for (int wait = 0; wait < WAITS; wait++)
        printf(" %8s %7s", "mean", "worst");
    putchar('\n');
    for (int kind = 0; kind < FAULT_KINDS; kind++) {
        const struct tally *tally = &summary->kinds[kind];
        if (!tally->passed && !tally->unproven)
            continue;
        printf("%-18s %6" PRId64 " %7" PRId64 " %8" PRId64, fault_kinds[kind].name, tally->passed,
               tally->unproven, tally->stopped_job);
        for (int wait = 0; wait < WAITS; wait++)
            print_times(&tally->waits[wait]);
        putchar('\n');
    }
    printf("\ndrills: %" PRId64 " passed, %" PRId64 " failed, %" PRId64 " incomplete\n",
           summary->verdicts[VERDICT_PASSED], summary->verdicts[VERDICT_FAILED],
           summary->verdicts[VERDICT_INCOMPLETE]);
    if (summary->bad_seeds.length)
        printf("seeds that did not pass:%s\n", buffer_text(&summary->bad_seeds));
}

bool summary_is_good(const struct summary *summary)
{
    int64_t others = summary->verdicts[VERDICT_FAILED] + summary->verdicts[VERDICT_INCOMPLETE] +
                     summary->verdicts[VERDICT_INTERRUPTED];
    return others == 0;
}

void summary_free(struct summary *summary)
{
    buffer_free(&summary->bad_seeds);
}
