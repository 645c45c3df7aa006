/* Gives each test of a program a model, restored from a new folder. */
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "recovery/places.h"
#include "tests/recovery/model.h"

static struct path folder;
static struct model model;
static uint64_t seed;

static inline int set_up(void **state)
{
    (void)state;
    seed = test_seed();
    model.keep = 1;
    model.seed = random_next(&seed);
    folder = scratch_folder();
    assert_ok(model_open(&model, &folder));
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
    TRY(model_open(&model, &folder));
    return model_restore(&model);
}

static inline void advance(int rounds)
{
    while (rounds-- > 0)
        assert_ok(model_advance(&model));
}

static inline void write_large_space(uint64_t word)
{
    for (uint64_t page = 0; page < MODEL_LARGE_PAGES; page++)
        space_set(&model.spaces[0], page * PAGE_BYTES, word);
}

/* Doing it again mends the page. */
static inline void flip_byte(uint64_t place, size_t offset)
{
    struct path path;
    assert_ok(path_format(&path, "%s/pages-%05lu", folder.text, place_file(place)));
    int fd = open(path.text, O_RDWR | O_CLOEXEC);
    off_t at = (off_t)(place_page(place) * PAGE_BYTES + offset);
    char byte;
    assert_int_equal(pread(fd, &byte, 1, at), 1);
    assert_int_equal(pwrite(fd, &(char){ (char)~byte }, 1, at), 1);
    close(fd);
}
