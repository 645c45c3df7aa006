#include "tests/recovery/model.h"

#include <string.h>

#include "recovery/writer.h"

/* A cell is a page that the model uses. Its contents follow from a stamp, and 0 gives zeros. */
enum { SMALL_PAGES = 2, CELLS = MODEL_LARGE_PAGES + (MODEL_SPACES - 1) * SMALL_PAGES };
enum { CHANGES_MAX = 150, FAR_PAGES = 4, FAR_AWAY = 1 << 16 };

static struct space *space_of(struct model *model, uint64_t cell)
{
    return &model->spaces[cell < MODEL_LARGE_PAGES ? 0
                                                   : 1 + (cell - MODEL_LARGE_PAGES) / SMALL_PAGES];
}

static uint64_t address_of(uint64_t cell)
{
    if (cell >= MODEL_LARGE_PAGES)
        return cell % SMALL_PAGES * PAGE_BYTES;
    return (cell < MODEL_LARGE_PAGES - FAR_PAGES ? cell : FAR_AWAY + cell) * PAGE_BYTES;
}

static void fill(uint64_t stamp, char *page)
{
    memset(page, (int)stamp, PAGE_BYTES);
    memcpy(page + stamp % (PAGE_BYTES - 8), &stamp, 8);
}

/* Stamps the cells that a round changes. Early rounds stay low, so that page tables gain height. */
static void stamp_round(uint64_t seed, uint64_t round, uint64_t *stamps)
{
    seed = hash_step(seed, round);
    uint64_t reach = round > 3 ? CELLS : MIN(UINT64_C(1) << (4 * round - 4), CELLS);
    for (uint64_t left = 1 + random_below(&seed, CHANGES_MAX); left > 0; left--) {
        uint64_t cell = random_below(&seed, reach);
        stamps[cell] = random_next(&seed) | 1;
    }
}

void model_change(struct model *model, uint64_t round)
{
    uint64_t stamps[CELLS] = { 0 };
    stamp_round(model->seed, round, stamps);
    for (uint64_t cell = 0; cell < CELLS; cell++)
        if (stamps[cell])
            fill(stamps[cell], space_write(space_of(model, cell), address_of(cell)));
}

int model_check(struct model *model, uint64_t rounds)
{
    uint64_t stamps[CELLS] = { 0 };
    for (uint64_t round = 1; round <= rounds; round++)
        stamp_round(model->seed, round, stamps);
    for (uint64_t cell = 0; cell < CELLS; cell++) {
        char page[PAGE_BYTES];
        struct space *space = space_of(model, cell);
        fill(stamps[cell], page);
        bool same = space_equals(space, address_of(cell), page, PAGE_BYTES);
        TRY(pager_check(space->pager));
        if (!same)
            return error_set(EDOM, "cell %lu is not as round %lu left it", cell, rounds);
    }
    return 0;
}

static void take_notice(void *lines, const char *line)
{
    buffer_puts(lines, line);
}

int model_open(struct model *model, const struct path *folder)
{
    model->store = store_open(
        &(struct store_config){ folder->text, model->keep ?: 1, { take_notice, &model->notices } });
    return model->store ? 0 : error_code();
}

static void detach(struct model *model)
{
    for (int i = 0; i < MODEL_SPACES; i++)
        space_close(&model->spaces[i]);
    for (int i = 0; i < MODEL_PAGERS; i++)
        pager_close(&model->pagers[i]);
    memset(model->pagers, 0, sizeof model->pagers);
}

void model_close(struct model *model)
{
    detach(model);
    store_close(model->store);
    model->store = NULL;
    buffer_free(&model->notices);
}

void model_attach(struct model *model)
{
    detach(model);
    for (int i = 0; i < MODEL_PAGERS; i++)
        pager_open(&model->pagers[i], &store_image(model->store)->archive);
    /* Spaces move between pagers at each restore, as they do when the worker count changes. */
    uint64_t deal = store_contents(model->store)->incarnation;
    for (uint32_t i = 0; i < MODEL_SPACES; i++)
        space_open(&model->spaces[i], &model->pagers[random_below(&deal, MODEL_PAGERS)],
                   (struct space_name){ hash_finish(i % 5), i / 15, i / 5 % 3 });
}

int model_choose(struct model *model, const struct choice *choice, int node)
{
    struct shards all = shards_below(SHARDS), has = choice->offers[node].shards;
    detach(model);
    return store_choose(model->store, &choice->record,
                        &(struct portion){ node, has, has, all, all });
}

int model_restore_to(struct model *model, struct commit_record newest, uint64_t back_to)
{
    const struct catalog_contents *contents = store_contents(model->store);
    struct choice choice = { 1, newest, .back_to = back_to };
    choice.offers[0] = store_offer(model->store, &choice);
    TRY(choice_end(&choice, contents->incarnation + 1, &contents->history, "the folder"));
    TRY(model_choose(model, &choice, 0));
    TRY(store_settle(model->store));
    model_attach(model);
    return 0;
}

int model_restore(struct model *model)
{
    return model_restore_to(model, history_newest(model_history(model))->record, 0);
}

int model_write(struct model *model, const struct commit_record *record)
{
    struct pagefile *file;
    struct directory *directory;
    TRY(store_draft(model->store, &file, &directory));
    for (int i = 0; i < MODEL_PAGERS; i++)
        TRY(write_frozen(&model->pagers[i], file, directory, NULL));
    return store_prepare(model->store, record);
}

int model_prepare(struct model *model, const struct commit_record *record)
{
    for (int i = 0; i < MODEL_PAGERS; i++)
        TRY(pager_freeze(&model->pagers[i]));
    return model_write(model, record);
}

int model_snapshot(struct model *model)
{
    struct commit_record record = { .id = { store_contents(model->store)->incarnation,
                                            model_committed(model) + 1 } };
    TRY(model_prepare(model, &record));
    return store_commit(model->store, &record);
}

int model_advance(struct model *model)
{
    model_change(model, model_committed(model) + 1);
    return model_snapshot(model);
}
