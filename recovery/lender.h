/*
 * A thread that answers other nodes' requests for parts of the restored snapshot. They ask only
 * until their copies are rebuilt, and nothing is committed before that, so no place is reused.
 */
#pragma once

#include <pthread.h>

#include "recovery/image.h"
#include "recovery/porter.h"

/*
 * The answer to a request for a page is its checksum and the page. Otherwise it is a count, and
 * the directory entries of the shards.
 */
struct loan_request {
    uint32_t is_for_page, page;
    struct space_name space;
    struct shards shards;
};

/* Zeroed, it can be closed. */
struct lender {
    struct porter porter;
    uint64_t peers; /* a set of nodes */
    struct channel *requests[MESH_NODES_MAX], *answers[MESH_NODES_MAX];
    int turn;
    const struct image *image;
    struct waker *coordinator; /* woken if it fails */
    pthread_t thread;
    bool started;
    atomic_bool failed;
    struct error error;
};

/* The caller then sets each peer's channels. */
int lender_open(struct lender *lender, const struct mesh *mesh, uint64_t peers);
int lender_start(struct lender *lender, const struct image *image, struct waker *coordinator);
int lender_check(const struct lender *lender);
/* Before the mesh is closed. */
void lender_stop(struct lender *lender);
void lender_close(struct lender *lender);
