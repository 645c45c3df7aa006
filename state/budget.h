/*
 * The bound on one node's state. Each operator has an account, which its pagers on all workers
 * share. A page is charged once, whether or not it is in memory yet. Any thread may make these
 * calls.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

struct budget {
    uint64_t limit; /* in bytes; 0 for none */
    atomic_uint_fast64_t pages;
    struct account *accounts;
    size_t account_count;
};

struct account {
    struct budget *budget;
    const char *name;
    atomic_uint_fast64_t pages;
};

/* Fails with ENOMEM past the limit, and names the operator that holds most. */
int account_charge(struct account *account, uint64_t pages);

/* What a holder of so many pages may have of the room that is left, in pages. */
uint64_t account_room(const struct account *account, uint64_t pages);
