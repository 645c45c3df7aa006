/*
 * The page cache outlives a killed process, and so hides a missing sync. Here the linker wraps the
 * calls into PMDK, to keep a copy of what a power cut would leave of each page file.
 */
#include <libpmem.h>
#include <libpmemobj.h>
#include <stdlib.h>
#include <string.h>

#include "tests/recovery/fixture.h"

static struct mapping {
    char *address, *durable; /* NULL if the entry is free */
    size_t length;
} mappings[16];

static bool syncs_fail;
static int publishes, early_publishes;

__typeof__(pmem_map_file) __real_pmem_map_file, __wrap_pmem_map_file;
__typeof__(pmem_unmap) __real_pmem_unmap, __wrap_pmem_unmap;
__typeof__(pmem_msync) __wrap_pmem_msync;
__typeof__(pmemobj_publish) __real_pmemobj_publish, __wrap_pmemobj_publish;

/* Finds a free entry for NULL. */
static struct mapping *mapping_of(const char *address)
{
    for (struct mapping *m = mappings; m < mappings + COUNT_OF(mappings); m++)
        if (address == m->address || (uintptr_t)address - (uintptr_t)m->address < m->length)
            return m;
    abort();
}

void *__wrap_pmem_map_file(const char *path, size_t length, int flags, mode_t mode,
                           size_t *mapped_length, int *is_pmem)
{
    struct mapping *m = mapping_of(NULL);
    m->address = __real_pmem_map_file(path, length, flags, mode, &m->length, NULL);
    m->durable = malloc(m->length);
    if (!m->address || !m->durable)
        abort();
    memcpy(m->durable, m->address, m->length);
    if (mapped_length)
        *mapped_length = m->length;
    if (is_pmem)
        *is_pmem = false;
    return m->address;
}

int __wrap_pmem_unmap(void *address, size_t length)
{
    struct mapping *m = mapping_of(address);
    free(m->durable);
    *m = (struct mapping){ 0 };
    return __real_pmem_unmap(address, length);
}

int __wrap_pmem_msync(const void *address, size_t length)
{
    if (syncs_fail) {
        errno = EIO;
        return -1;
    }
    struct mapping *m = mapping_of(address);
    memcpy(m->durable + ((const char *)address - m->address), address, length);
    return 0;
}

int __wrap_pmemobj_publish(PMEMobjpool *pool, struct pobj_action *actions, size_t count)
{
    publishes++;
    for (struct mapping *m = mappings; m < mappings + COUNT_OF(mappings); m++)
        early_publishes += m->address && memcmp(m->address, m->durable, m->length) != 0;
    return __real_pmemobj_publish(pool, actions, count);
}

static void pages_are_durable_before_the_catalog_names_them(void **state)
{
    (void)state;
    enum { ROUNDS = 25 };
    publishes = 0;
    advance(ROUNDS);
    assert_int_equal(publishes, 2 * ROUNDS); /* one to prepare and one to commit */
    assert_int_equal(early_publishes, 0);
}

static void a_failed_sync_leaves_the_previous_snapshot(void **state)
{
    (void)state;
    advance(6);
    syncs_fail = true;
    assert_fails(model_advance(&model), EIO, "cannot sync the pages");
    syncs_fail = false;
    assert_fails(model_snapshot(&model), EPROTO, "out of order");
    assert_ok(restart());
    assert_int_equal(store_contents(model.store)->prepared_id.number, 0);
    assert_ok(model_check(&model, 6));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pages_are_durable_before_the_catalog_names_them),
        TEST(a_failed_sync_leaves_the_previous_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
