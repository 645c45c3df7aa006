#include "recovery/view.h"

#include <stdlib.h>

#include "base/error.h"

int view_refresh(struct view *view, const char *folder)
{
    pins_enter(&view->pins);
    int result = catalog_peek(folder, &view->contents);
    pins_leave(&view->pins);
    TRY(result);
    pagefile_close(view->file);
    view->file = pagefile_open(folder, false);
    return view->file ? 0 : error_code();
}

static int attach(struct view *view, const char *folder)
{
    TRY(pins_open(&view->pins, folder, false));
    view_hold(view, 1, PINS_LAST);
    return view_refresh(view, folder);
}

struct view *view_open(const char *folder)
{
    struct view *view = calloc(1, sizeof *view);
    if ((view ? attach(view, folder) : error_no_memory()) < 0) {
        view_close(view);
        return NULL;
    }
    return view;
}

void view_close(struct view *view)
{
    if (!view)
        return;
    pagefile_close(view->file);
    pins_close(&view->pins);
    free(view);
}
