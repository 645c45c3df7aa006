/*
 * State for tests of the store. It changes in rounds that depend only on a seed and the round's
 * number, so what snapshot N must hold can be worked out after any crash. Nothing here asserts,
 * and so a child process may use it.
 */
#pragma once

#include "recovery/store.h"
#include "state/space.h"
#include "tests/base/support.h"

/* Enough spaces for a directory of two pages. The first is large, and its page table is deep. */
enum { MODEL_PAGERS = 2, MODEL_SPACES = 130, MODEL_LARGE_PAGES = 600 };

struct model {
    uint64_t seed;
    size_t keep; /* snapshots; 0 for one */
    struct buffer notices;
    struct store *store;
    struct pager pagers[MODEL_PAGERS];
    struct space spaces[MODEL_SPACES];
};

/* Opens the store and no more. A model is zeroed at first, and may be opened again once closed. */
int model_open(struct model *model, const struct path *folder);
void model_close(struct model *model);

/* Drops the spaces, and opens them on what the store has restored. */
void model_attach(struct model *model);
/* Has the store open a snapshot, of which it holds and owns whatever it has. */
int model_choose(struct model *model, const struct choice *choice, int node);
/* Restores the newest snapshot that the store knows to be committed. */
int model_restore(struct model *model);
/* Or the one that `newest` names; or, unless `back_to` is 0, that older one. */
int model_restore_to(struct model *model, struct commit_record newest, uint64_t back_to);

/* Makes the changes of one round, from 1 up. */
void model_change(struct model *model, uint64_t round);
/* Fails unless the spaces hold the changes of exactly this many rounds. */
int model_check(struct model *model, uint64_t rounds);

/* Writes the pages that are frozen already; or freezes them first. */
int model_write(struct model *model, const struct commit_record *record);
int model_prepare(struct model *model, const struct commit_record *record);
/* These take the next snapshot: of the spaces as they are, and after the round of its number. */
int model_snapshot(struct model *model);
int model_advance(struct model *model);

static inline const struct history *model_history(const struct model *model)
{
    return &store_contents(model->store)->history;
}

static inline uint64_t model_committed(const struct model *model)
{
    return history_newest(model_history(model))->record.id.number;
}
