/*
 * Moments that are too short to hit from outside. A drill sets the hook in a node's process, before
 * the job runs, to kill the node at one of them or make its disk fail. Otherwise there is no hook.
 */
#pragma once

enum fault_point {
    FAULT_PAGE_WRITE, /* some pages of a snapshot are about to be written */
    FAULT_PREPARING,  /* all are durable, and the catalog does not name them yet */
    FAULT_PREPARED,   /* it does, and the leader has not been told */
    FAULT_COMMITTED,  /* this node has the commit record; others may not, and none publishes */
    FAULT_PUBLISHING, /* all have the record, and one file of output is about to be renamed */
    FAULT_RESTORING,  /* a snapshot is chosen, and the choice is not durable */
    FAULT_RESTORED,   /* it is, and the node has not said that it is ready */
    FAULT_FIRST_ROW,  /* a stage has processed its first row since the restore */
    FAULT_POINTS,
};

/* Any thread may call it. At FAULT_PAGE_WRITE, an errno that it returns fails the write. */
extern int (*fault_hook)(enum fault_point point);

static inline int fault_reach(enum fault_point point)
{
    return fault_hook ? fault_hook(point) : 0;
}
