/*
 * What a job keeps in etcd, under its prefix:
 *
 *     alive/FILE/NAME    one leased key for each node that is up
 *     agreement          JSON, changed only by compare-and-swap
 *
 * FILE is a hash of the cluster file's nodes. Nodes are stored by name, since that list can change;
 * here they are sets of the reader's own list, and names that are not in it are dropped.
 */
#pragma once

#include "base/error.h"
#include "engine/failover/etcd.h"

/* The place of a commit record in the order of all. */
struct mark {
    uint64_t run; /* marks of different runs have no order */
    uint64_t chosen_in, number;
};

/* How the job ended. */
struct end {
    int64_t revision; /* of etcd, about then; 0 if the job has not ended since it last ran */
    bool finished;
    struct error error;
};

struct agreement {
    uint64_t file; /* the hash of the list that the view is from; 0 before the first view */
    uint64_t view; /* its number, which rises even if the key is deleted */
    uint64_t members;
    bool has_run; /* with this list */

    /* Written before every start and every commit. */
    struct mark floor; /* output up to here may have been published */
    uint64_t holders;  /* the members then; no other node can have anything later */
    uint64_t incarnation;

    struct end end;
};

struct board {
    struct agreement agreement;
    int64_t written, read; /* revisions of etcd: the agreement's, or 0; and that of the reading */
    uint64_t alive;
    bool strangers; /* nodes of the agreement's list are alive, and it is not ours */
};

const char *board_prefix(const struct cluster *cluster);
uint64_t board_file(const struct cluster *cluster);

/* Besides etcd's errors, fails with EBADMSG if the agreement cannot be understood. */
int board_read(struct board *board, struct etcd *etcd, const struct cluster *cluster);

/* Replaces the agreement, unless it has changed since the reading. Returns 1 if it did. */
int board_write(const struct board *board, struct etcd *etcd, const struct cluster *cluster,
                const struct agreement *next);

int board_sign_in(struct etcd *etcd, const struct cluster *cluster, int self, int64_t lease);
