#include "state/budget.h"

#include "base/error.h"
#include "base/units.h"
#include "state/frames.h"

static int exhausted(const struct budget *budget)
{
    const struct account *largest = budget->accounts;
    for (size_t i = 1; i < budget->account_count; i++)
        if (budget->accounts[i].pages > largest->pages)
            largest = &budget->accounts[i];
    return error_set(ENOMEM, "the state has outgrown --memory %s; %s of it belongs to '%s'",
                     size_text(budget->limit).text, size_text(largest->pages * PAGE_BYTES).text,
                     largest->name);
}

int account_charge(struct account *account, uint64_t pages)
{
    struct budget *budget = account->budget;
    account->pages += pages;
    uint64_t total = atomic_fetch_add(&budget->pages, pages) + pages;
    return budget->limit && total * PAGE_BYTES > budget->limit ? exhausted(budget) : 0;
}

uint64_t account_room(const struct account *account, uint64_t pages)
{
    uint64_t limit = account->budget->limit / PAGE_BYTES, used = account->budget->pages;
    if (!account->budget->limit)
        return UINT64_MAX;
    return used && used < limit ? (uint64_t)((double)(limit - used) * pages / used) : 0;
}
