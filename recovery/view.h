/*
 * A node's state folder as a reader sees it. Nothing in the folder changes, and its job may be
 * running: the job then keeps the snapshots that the view holds, and needs room for them.
 */
#pragma once

#include "recovery/catalog.h"
#include "recovery/pins.h"

struct view {
    struct catalog_contents contents;
    struct pagefile *file;
    struct pins pins;
};

/* Holds every snapshot, later ones too, until view_hold() says which are needed. */
struct view *view_open(const char *folder);
void view_close(struct view *view);

/* Catches up with a running job. */
int view_refresh(struct view *view, const char *folder);

static inline void view_hold(struct view *view, uint64_t first, uint64_t last)
{
    pins_hold(&view->pins, first, last);
}
