/* The CPUs that this process was given, by taskset, Slurm or a cgroup. */
#pragma once

#include <sched.h>

struct cpu {
    int number;
    int core; /* the lowest number among the hyperthreads of its physical core */
    int numa_node;
};

struct cpus {
    struct cpu list[CPU_SETSIZE];
    int count;
};

/* Those of the calling thread's affinity mask; none on a host with more than CPU_SETSIZE. */
void cpus_survey(struct cpus *cpus);

int cpus_numa_node_count(const struct cpus *cpus);

/*
 * The tightest CPU quota of this process's cgroup and those above it, in CPUs and rounded up; or
 * INT_MAX. `root` goes before "/proc" and "/sys".
 */
int cpus_quota(const char *root);

/* How many threads can be busy all the time: the least of the mask and the quota. */
int cpus_usable(void);
