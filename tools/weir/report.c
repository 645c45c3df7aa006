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
    if (report->first_row_ms >= 0)
        fprintf(to, "  \"first_row_ms\": %.3f,\n", report->first_row_ms);
    else
        put_null(to, "first_row_ms");
    fprintf(to, "  \"longest_pause_ms\": %.3f,\n", report->longest_pause_ms);
    fprintf(to, "  \"compile_ms\": %.3f,\n", report->compile_ms);
    fprintf(to, "  \"seconds\": %.6f\n}\n", report->seconds);
}
