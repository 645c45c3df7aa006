#include "engine/runtime/stage.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/fault.h"
#include "engine/runtime/worker.h"
#include "state/pager.h"

void stage_note_row(struct stage *stage)
{
    if (atomic_load_explicit(&stage->first_row_at, memory_order_relaxed))
        return;
    atomic_store_explicit(&stage->first_row_at, clock_now(), memory_order_relaxed);
    fault_reach(FAULT_FIRST_ROW);
}

static int run_pipeline(struct stage *stage)
{
    struct run *run = &stage->run;
    run->output = stage->tail->output;
    arena_reset(&run->scratch);
    int result = stage->code->run(run);
    if (result < 0) {
        TRY(stage->head->blame ? stage->head->blame(stage->head, stage) : result);
        run->rows = run->row;
    }
    stage_note_row(stage);
    return EVENT_BUSY;
}

static int pass_barrier(struct stage *stage)
{
    int passed = stage->tail->barrier ? stage->tail->barrier(stage->tail) : true;
    stage->at_barrier = !passed;
    if (passed <= 0)
        return passed < 0 ? passed : EVENT_NONE;
    if (stage->head->pager)
        TRY(pager_freeze(stage->head->pager));
    stage->counts_at_barrier = stage->run.counts;
    atomic_fetch_add(&stage->barriers, 1);
    waker_wake(stage->worker->coordinator);
    return EVENT_BUSY;
}

int stage_step(struct stage *stage)
{
    struct tail *tail = stage->tail;
    int room = tail->pump(tail, false);
    if (room <= 0)
        return room < 0 ? room : EVENT_NONE;
    if (stage->at_barrier)
        return pass_barrier(stage);
    if (stage->run.row < stage->run.rows)
        return run_pipeline(stage);

    int event = stage->head->next(stage->head, stage);
    switch (event) {
    case EVENT_NONE:
        TRY(tail->pump(tail, true));
        return EVENT_NONE;
    case EVENT_ROWS:
        stage->run.row = 0;
        return stage->run.rows ? run_pipeline(stage) : EVENT_BUSY;
    case EVENT_WATERMARK:
        if (tail->watermark)
            TRY(tail->watermark(tail, stage->watermark));
        return EVENT_BUSY;
    case EVENT_BARRIER:
        stage->at_barrier = true;
        return EVENT_BUSY;
    default:
        return event;
    }
}

void stage_close(struct stage *stage)
{
    if (stage->head)
        stage->head->close(stage->head);
    if (stage->tail)
        stage->tail->close(stage->tail);
    arena_free(&stage->run.scratch);
}

static int blackhole_pump(struct tail *tail, bool quiet)
{
    (void)tail, (void)quiet;
    return true;
}

static void blackhole_close(struct tail *tail)
{
    free(tail);
}

struct tail *blackhole_open(void)
{
    struct tail *tail = malloc(sizeof *tail);
    if (!tail) {
        error_no_memory();
        return NULL;
    }
    *tail = (struct tail){ .pump = blackhole_pump, .close = blackhole_close };
    return tail;
}
