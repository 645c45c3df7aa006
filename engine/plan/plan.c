#include "engine/plan/plan.h"

#include <stdlib.h>

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    arena_free(&plan->arena);
    free(plan);
}
