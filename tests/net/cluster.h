/*
 * Nodes for tests. Each joins on a thread of its own; afterwards the test's thread may act as the
 * coordinator of all. Only that thread may call what asserts.
 */
#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/error.h"
#include "net/mesh.h"
#include "tests/net/fake.h"

enum { NODES_MAX = 5 };

/* Only ever reached when a test has failed. */
#define PATIENCE (60 * NS_PER_SECOND)

struct node {
    struct cluster *cluster;
    struct mesh_config config;
    struct waker waker;
    struct mesh *mesh;
    struct channel_spec *specs;
    size_t spec_count;
    uint64_t seed;

    pthread_t thread;
    int (*work)(struct node *node);
    struct error error; /* of its latest work */

    pthread_mutex_t lock;
    struct buffer notices; /* a line each; guarded by `lock` */
};

struct cluster {
    const char *transport, *host; /* no host means that the transport cannot run here */
    uint64_t seed;
    struct fake *fake;
    int count;
    struct mesh_node list[NODES_MAX];
    struct node nodes[NODES_MAX];
};

/*
 * Runs the tests once for each variant: fake, shm, tcp, tcp-plain (without io_uring) and verbs.
 * Each test's state is an empty cluster. WEIR_TEST_ONLY picks a variant, WEIR_TEST_SEED the seed,
 * and WEIR_TEST_RDMA_HOST is the address without which the verbs tests skip.
 */
int run_variants(const char *const *variants, const struct CMUnitTest *tests, size_t count);

/* Gives the test's cluster its nodes, named a, b and so on. */
struct cluster *cluster_of(void **state, int count);
/* A silence limit that is short to wait out, and that a node of a loaded machine still keeps. */
int64_t cluster_short_limit(const struct cluster *cluster);
void cluster_add_channel(struct cluster *cluster, int from, int to, size_t bytes);
/* One channel from every node to every node, itself included. */
void cluster_add_all_pairs(struct cluster *cluster, size_t bytes);

/* Runs `work` on all nodes at once, and asserts that it succeeds. */
void cluster_run(struct cluster *cluster, int (*work)(struct node *node));
void cluster_leave(struct cluster *cluster);

/* Waits until every node that has a mesh finds it broken, and leaves why in its `error`. */
void cluster_await_break(struct cluster *cluster);

void node_spawn(struct node *node, int (*work)(struct node *node));
int node_finish(struct node *node);

int node_join(struct node *node);
/* Joins and starts, again for as long as nodes leave meanwhile. */
int node_connect(struct node *node);
void node_leave(struct node *node);

/* As mesh_receive(), but waits. */
int node_receive(struct node *node, struct mesh_message *message);

int node_count_notices(struct node *node, const char *part);
void node_await_notice(struct node *node, const char *part);

void assert_contains(const char *text, const char *part);
void nap(int64_t ns);
