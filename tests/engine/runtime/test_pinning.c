/* The choice of CPUs on made-up hosts, and quotas in made-up cgroup trees. */
#include <stdio.h>
#include <string.h>

#include "engine/runtime/pinning.h"
#include "tests/base/support.h"

/* Two NUMA nodes of four cores. As on most x86 hosts, CPUs N and N + 8 share a core. */
static struct cpus two_sockets(unsigned mask)
{
    struct cpus cpus = { 0 };
    for (int cpu = 0; cpu < 16; cpu++)
        if (mask >> cpu & 1)
            cpus.list[cpus.count++] = (struct cpu){ cpu, cpu % 8, cpu % 8 / 4 };
    return cpus;
}

static bool claim(void *context, int cpu)
{
    cpu_set_t *taken = context;
    bool was_free = !CPU_ISSET(cpu, taken);
    CPU_SET(cpu, taken);
    return was_free;
}

static const char *choose_beside(cpu_set_t *taken, struct cpus allowed, struct cpu start,
                                 int wanted)
{
    static char text[256];
    struct cpus chosen;
    if (!pinning_choose(&allowed, start, wanted, claim, taken, &chosen))
        return "none";
    for (int i = 0, at = 0; i < chosen.count; i++)
        at += snprintf(text + at, sizeof text - at, i ? " %d" : "%d", chosen.list[i].number);
    return text;
}

static const char *choose(struct cpus allowed, int wanted)
{
    return choose_beside(&(cpu_set_t){ 0 }, allowed, (struct cpu){ 0 }, wanted);
}

static void fills_a_numa_node_and_takes_hyperthreads_last(void **state)
{
    (void)state;
    assert_string_equal(choose(two_sockets(0xffff), 3), "0 1 2");
    assert_string_equal(choose(two_sockets(0xffff), 6), "0 1 2 3 4 5");
    assert_string_equal(choose(two_sockets(0xffff), 10), "0 8 1 9 2 3 4 5 6 7");
    /* Each half, which is one node of --nodes 2, is one socket. */
    assert_string_equal(choose(two_sockets(0xffff), 16), "0 8 1 9 2 10 3 11 4 12 5 13 6 14 7 15");
}

static void follows_other_numberings(void **state)
{
    (void)state;
    struct cpus adjacent = { .count = 8 }, alternating = { .count = 8 };
    for (int cpu = 0; cpu < 8; cpu++) {
        adjacent.list[cpu] = (struct cpu){ cpu, cpu / 2 * 2, cpu / 4 * 8 };
        alternating.list[cpu] = (struct cpu){ cpu, cpu, cpu % 2 };
    }
    assert_string_equal(choose(adjacent, 4), "0 2 4 6");
    assert_string_equal(choose(alternating, 5), "0 2 4 6 1");
}

static void keeps_to_the_mask(void **state)
{
    (void)state;
    unsigned mask = 1 << 2 | 1 << 10 | 1 << 13;
    assert_string_equal(choose(two_sockets(mask), 2), "2 13");
    assert_string_equal(choose(two_sockets(mask), 3), "2 10 13");
    assert_string_equal(choose(two_sockets(mask), 4), "none");
    assert_string_equal(choose(two_sockets(0), 1), "none");
}

static void starts_where_it_is_told(void **state)
{
    (void)state;
    struct cpus all = two_sockets(0xffff);
    assert_string_equal(choose_beside(&(cpu_set_t){ 0 }, all, all.list[14], 3), "4 6 7");
    assert_string_equal(choose_beside(&(cpu_set_t){ 0 }, all, all.list[6], 5), "0 4 5 6 7");
    struct cpu adapter_elsewhere = { 1, 1, 1 };
    assert_string_equal(choose_beside(&(cpu_set_t){ 0 }, all, adapter_elsewhere, 2), "4 5");
}

static void later_jobs_take_idle_cores_and_then_hyperthreads(void **state)
{
    (void)state;
    struct cpus all = two_sockets(0xffff);
    cpu_set_t taken = { 0 };
    const char *expected[] = { "0 1 2 3", "4 5 6 7", "8 9 10 11" };
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(choose_beside(&taken, all, all.list[0], 4), expected[i]);
    assert_string_equal(choose_beside(&taken, all, all.list[0], 5), "none");
}

static void put(const struct path *root, const char *name, const char *text)
{
    struct path path = path_in(root, name), folder = path;
    *strrchr(folder.text, '/') = '\0';
    assert_ok(folder_make(folder.text, 0700));
    FILE *file = fopen(path.text, "we");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void finds_the_tightest_quota_of_version_2(void **state)
{
    (void)state;
    struct path root = scratch_folder();
    assert_int_equal(cpus_quota(root.text), INT_MAX);
    put(&root, "proc/self/cgroup", "0::/slice/a:b.service\n");
    put(&root, "sys/fs/cgroup/slice/a:b.service/cpu.max", "max 100000\n");
    assert_int_equal(cpus_quota(root.text), INT_MAX);
    put(&root, "sys/fs/cgroup/slice/cpu.max", "250000 100000\n");
    assert_int_equal(cpus_quota(root.text), 3);
    put(&root, "sys/fs/cgroup/slice/a:b.service/cpu.max", "100000 50000\n");
    assert_int_equal(cpus_quota(root.text), 2);
    put(&root, "sys/fs/cgroup/cpu.max", "1000 100000\n");
    assert_int_equal(cpus_quota(root.text), 1);
}

static void finds_the_quota_of_a_container_in_version_1(void **state)
{
    (void)state;
    struct path root = scratch_folder();
    put(&root, "proc/self/cgroup", "nonsense\n\n3:cpuset:/other\n2:cpu,cpuacct:/docker/1f\n0::/\n");
    put(&root, "sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    put(&root, "sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
    put(&root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put(&root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cpus_quota(root.text), INT_MAX);
    put(&root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(cpus_quota(root.text), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_a_numa_node_and_takes_hyperthreads_last),
        cmocka_unit_test(follows_other_numberings),
        cmocka_unit_test(keeps_to_the_mask),
        cmocka_unit_test(starts_where_it_is_told),
        cmocka_unit_test(later_jobs_take_idle_cores_and_then_hyperthreads),
        cmocka_unit_test(finds_the_tightest_quota_of_version_2),
        cmocka_unit_test(finds_the_quota_of_a_container_in_version_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
