/*
 * A thread that reads and checks the pages of some shards that their owners have not yet taken,
 * and leaves each at its link. It goes in the order of the files, which is what a disk does best.
 */
#pragma once

#include <pthread.h>

#include "base/waker.h"
#include "recovery/image.h"

/* Zeroed, it has not started, and can be closed. */
struct prefetch {
    struct image *image;
    struct shards shards;
    struct waker *waker; /* woken if it fails */
    struct frames frames;
    pthread_t thread;
    bool started;
    atomic_bool quit, ended;
    struct error error; /* these two are to be read once it has ended */
    int64_t ended_at;
};

int prefetch_start(struct prefetch *prefetch, struct image *image, const struct shards *shards,
                   struct waker *waker);

/* Returns 1 once every page is in, 0 until then, or the error that ended it. */
int prefetch_check(const struct prefetch *prefetch);

/* Frees the frames that it filled, so no space of the image may be in use. Leaves it zeroed. */
void prefetch_close(struct prefetch *prefetch);
