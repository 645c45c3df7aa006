#include "engine/runtime/pinning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/sysfile.h"
#include "net/interface.h"

/* How far upwards `to` is from `from`, going round. */
static uint64_t distance(int from, int to)
{
    return (uint64_t)(to - from) % CPU_SETSIZE;
}

/* The lower, the better. `busy` of the hyperthreads of its core are in use. */
static uint64_t rank(struct cpu cpu, struct cpu start, int busy)
{
    return (uint64_t)busy << 48 | distance(start.numa_node, cpu.numa_node) << 32 |
           distance(start.core, cpu.core) << 16 | (uint64_t)cpu.number;
}

static int compare_places(const void *left, const void *right)
{
    uint64_t a = rank(*(const struct cpu *)left, (struct cpu){ 0 }, 0);
    uint64_t b = rank(*(const struct cpu *)right, (struct cpu){ 0 }, 0);
    return (a > b) - (a < b);
}

bool pinning_choose(const struct cpus *allowed, struct cpu start, int wanted, claim_function *claim,
                    void *context, struct cpus *chosen)
{
    struct cpus left = *allowed;
    int busy[CPU_SETSIZE] = { 0 }; /* by core */
    for (chosen->count = 0; chosen->count < wanted;) {
        if (chosen->count + left.count < wanted)
            return false;
        struct cpu *best = left.list;
        for (struct cpu *cpu = left.list; cpu < left.list + left.count; cpu++)
            if (rank(*cpu, start, busy[cpu->core]) < rank(*best, start, busy[best->core]))
                best = cpu;
        if (claim(context, best->number))
            chosen->list[chosen->count++] = *best;
        busy[best->core]++;
        *best = left.list[--left.count];
    }
    qsort(chosen->list, (size_t)wanted, sizeof *chosen->list, compare_places);
    return true;
}

/*
 * A claim is a socket's name in the abstract namespace. All users see it, and the kernel frees it
 * however the process ends. The socket never listens.
 */
static bool claim_if_free(void *context, int cpu)
{
    struct pinning *pinning = context;
    struct sockaddr_un name = { AF_UNIX, "" };
    int length = 1 + snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "weir-cpu-%d", cpu);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    if (bind(fd, (struct sockaddr *)&name, offsetof(struct sockaddr_un, sun_path) + length) < 0) {
        close(fd);
        return false;
    }
    pinning->claims[pinning->claim_count++] = fd;
    return true;
}

/* A job that needs every CPU has no better choice, but keeps smaller jobs off them if it can. */
static bool claim_anyway(void *context, int cpu)
{
    claim_if_free(context, cpu);
    return true;
}

static void release(struct pinning *pinning)
{
    while (pinning->claim_count)
        close(pinning->claims[--pinning->claim_count]);
    pinning->chosen.count = 0;
}

static int find_adapter_node(const char *text)
{
    struct address address;
    char name[IF_NAMESIZE];
    return text && address_resolve(text, &address) == 0 && interface_of(&address, name)
               ? interface_numa_node(name)
               : -1;
}

/* Jobs in other containers cannot see the claims. The scheduler has started them elsewhere. */
static struct cpu find_start(const struct pinning *pinning)
{
    struct cpu start = { 0 };
    int here = sched_getcpu();
    for (int i = 0; i < pinning->allowed.count; i++)
        if (pinning->allowed.list[i].number == here)
            start = pinning->allowed.list[i];
    if (pinning->adapter_node >= 0)
        start.numa_node = pinning->adapter_node;
    return start;
}

void pinning_open(struct pinning *pinning, int workers, const char *address)
{
    cpus_survey(&pinning->allowed);
    int count = pinning->allowed.count;
    /* A quota below the mask says that the CPUs are shared, with others that cannot be seen. */
    if (workers > count || cpus_quota("") < count)
        return;
    pinning->has_numa = strpbrk(sysfile_read("/sys/devices/system/node/online").text, ",-");
    pinning->adapter_node = find_adapter_node(address);
    if (!pinning_choose(&pinning->allowed, find_start(pinning), workers,
                        workers == count ? claim_anyway : claim_if_free, pinning, &pinning->chosen))
        release(pinning);
    pinning_go_near_workers(pinning);
}

/* Keeps the calling thread to the allowed CPUs on the NUMA nodes of `near`, if there are any. */
static void go_near(const struct pinning *pinning, const struct cpu *near, int count)
{
    cpu_set_t nodes = { 0 }, mask = { 0 };
    for (int i = 0; i < count; i++)
        CPU_SET(near[i].numa_node, &nodes);
    for (int i = 0; i < pinning->allowed.count; i++)
        if (CPU_ISSET(pinning->allowed.list[i].numa_node, &nodes))
            CPU_SET(pinning->allowed.list[i].number, &mask);
    if (pinning->chosen.count && CPU_COUNT(&mask))
        sched_setaffinity(0, sizeof mask, &mask);
}

void pinning_go_near_adapter(const struct pinning *pinning)
{
    if (pinning->adapter_node >= 0)
        go_near(pinning, &(struct cpu){ .numa_node = pinning->adapter_node }, 1);
}

void pinning_go_near_workers(const struct pinning *pinning)
{
    go_near(pinning, pinning->chosen.list, pinning->chosen.count);
}

void pinning_close(struct pinning *pinning)
{
    go_near(pinning, pinning->allowed.list, pinning->allowed.count);
    release(pinning);
}

void pinning_keep_share(struct pinning *pinning, int node, int workers)
{
    struct cpus *chosen = &pinning->chosen;
    chosen->count = (node + 1) * workers <= chosen->count ? workers : 0;
    if (chosen->count)
        memmove(chosen->list, &chosen->list[node * workers], workers * sizeof *chosen->list);
    pinning_go_near_workers(pinning);
}

int pinning_cpu(const struct pinning *pinning, int worker)
{
    return worker < pinning->chosen.count ? pinning->chosen.list[worker].number : -1;
}

uint64_t pinning_numa_bit(const struct pinning *pinning, int worker)
{
    if (worker >= pinning->chosen.count || !pinning->has_numa)
        return 0;
    int node = pinning->chosen.list[worker].numa_node;
    return node < 64 ? UINT64_C(1) << node : 0;
}
