/*
 * Which CPU each worker of this host runs on: docs/cores.md. All of it is a preference, so nothing
 * here fails. The thread that opens a pinning, and the threads that it starts, are kept to the
 * NUMA nodes of the workers until it closes it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "engine/runtime/cpus.h"

/* Zeroed, it pins nothing. */
struct pinning {
    struct cpus allowed;
    struct cpus chosen; /* one for each worker, or none */
    int adapter_node;   /* the NUMA node of the network adapter, or -1 */
    bool has_numa;      /* the host has several nodes, whichever of them the mask allows */
    int claims[CPU_SETSIZE], claim_count;
};

/* `address` is the one that the node listens on, or NULL. */
void pinning_open(struct pinning *pinning, int workers, const char *address);
void pinning_close(struct pinning *pinning);

/* In a child of fork() that is one of several nodes: keeps only the CPUs of its own workers. */
void pinning_keep_share(struct pinning *pinning, int node, int workers);

/* -1 for a worker that is not pinned. */
int pinning_cpu(const struct pinning *pinning, int worker);
/* The worker's NUMA node as a bit; 0 if it is not pinned, or the host has only one node. */
uint64_t pinning_numa_bit(const struct pinning *pinning, int worker);

/* These move the calling thread, and so decide where the threads that it then starts will run. */
void pinning_go_near_adapter(const struct pinning *pinning);
void pinning_go_near_workers(const struct pinning *pinning);

/* Takes a CPU for this job, or returns false if another has it. */
typedef bool claim_function(void *context, int cpu);

/*
 * The choice itself. It takes whole physical cores before hyperthreads, and fills one NUMA node
 * before the next, starting from the node and core of `start`. CPUs that share a core or a node are
 * next to each other in `chosen`. Returns false if too few can be claimed.
 */
bool pinning_choose(const struct cpus *allowed, struct cpu start, int wanted, claim_function *claim,
                    void *context, struct cpus *chosen);
