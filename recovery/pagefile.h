/*
 * The pages of snapshots, in files that are mapped with libpmem and added on demand.
 *
 * Invariants:
 * 1. A page is written only to a free place. A place that a later snapshot no longer needs is
 *    retired, and becomes free only once that snapshot is committed.
 * 2. Which places are free is not stored. It is worked out from the committed snapshot.
 * 3. Any thread may read a page that the committed snapshot holds. One thread does all the rest.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Stored format. The checksum is kept with the reference, so a stale page is caught too. */
struct page_ref {
    uint64_t place; /* 1 + (file << 16 | page in the file); 0 for a page of zeros */
    uint64_t checksum;
};

struct pagefile;

/* Whether pages were ever written to the folder: 1, 0 or an error. */
int pagefile_exists(const char *folder);

struct pagefile *pagefile_open(const char *folder);
void pagefile_close(struct pagefile *file);

uint64_t page_checksum(const void *page);

/* Fails with EBADMSG, naming the file, if the page is missing or damaged. */
int pagefile_read(const struct pagefile *file, struct page_ref ref, void *page);

/* The page is durable after the next pagefile_sync(). */
int pagefile_write(struct pagefile *file, const void *page, struct page_ref *ref);
int pagefile_sync(struct pagefile *file);
uint64_t pagefile_pages_written(const struct pagefile *file);

/* To rebuild free space: free every place, then keep each that is in use. */
void pagefile_free_all(struct pagefile *file);
int pagefile_keep(struct pagefile *file, struct page_ref ref);

int pagefile_retire(struct pagefile *file, struct page_ref ref);
void pagefile_free_retired(struct pagefile *file);
