#include "tools/weir/report.h"

#include <inttypes.h>

static void put_count(FILE *to, const char *name, uint64_t count)
{
    fprintf(to, "  \"%s\": %" PRIu64 ",\n", name, count);
}

static void put_null(FILE *to, const char *name)
{
    fprintf(to, "  \"%s\": null,\n", name);
}

static void put_ms(FILE *to, const char *name, double ms)
{
    if (ms >= 0)
        fprintf(to, "  \"%s\": %.3f,\n", name, ms);
    else
        put_null(to, name);
}

void report_write(FILE *to, const struct weir_report *report, bool failed)
{
    const char *ending = report->finished ? "finished" : "stopped";
    fprintf(to, "{\n  \"status\": \"%s\",\n", failed ? "failed" : ending);
    put_count(to, "rows_in", report->rows_in);
    put_count(to, "rows_out", report->rows_out);
    put_count(to, "rows_late", report->rows_late);
    put_count(to, "rows_bad", report->rows_bad);
    fprintf(to, "  \"transport\": \"%s\",\n", report->transport);
    put_count(to, "net_bytes", report->net_bytes);
    put_count(to, "state_bytes", report->state_bytes);
    put_count(to, "snapshots", report->snapshots);
    put_count(to, "snapshot_bytes", report->snapshot_bytes);
    if (report->restored_snapshot)
        put_count(to, "restored_snapshot", report->restored_snapshot);
    else
        put_null(to, "restored_snapshot");
    put_count(to, "recoveries", report->recoveries);
    put_ms(to, "first_row_ms", report->first_row_ms);
    put_ms(to, "prefetch_ms", report->prefetch_ms);
    put_ms(to, "rebuilt_ms", report->rebuilt_ms);
    fprintf(to, "  \"degraded\": %s,\n", report->degraded ? "true" : "false");
    put_ms(to, "longest_pause_ms", report->longest_pause_ms);
    put_ms(to, "compile_ms", report->compile_ms);
    fprintf(to, "  \"seconds\": %.6f\n}\n", report->seconds);
}
