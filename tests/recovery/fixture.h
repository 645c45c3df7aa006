/* Gives each test of a program a model, restored from a new folder. */
#pragma once

#include "tests/recovery/model.h"

static struct path folder;
static struct model model;
static uint64_t seed;

static inline int set_up(void **state)
{
    (void)state;
    seed = test_seed();
    model.seed = random_next(&seed);
    folder = scratch_folder();
    assert_ok(model_open(&model, &folder, MODEL_JOB));
    assert_ok(model_restore(&model));
    return 0;
}

static inline int tear_down(void **state)
{
    (void)state;
    model_close(&model);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static inline int restart(void)
{
    model_close(&model);
    TRY(model_open(&model, &folder, MODEL_JOB));
    return model_restore(&model);
}

static inline void advance(int rounds)
{
    while (rounds-- > 0)
        assert_ok(model_advance(&model));
}
