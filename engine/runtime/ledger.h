/*
 * A node's state that has no key: the manifest, the roster, source positions and staged files. The
 * coordinator owns it.
 *
 * While the nodes stay as they were, a ledger goes on from snapshot to snapshot. When anything has
 * *moved*, it starts blank, and each operator fills its spaces from the old nodes' ledgers.
 */
#pragma once

#include "recovery/directory.h"
#include "recovery/roster.h"

/* What a node starts from. */
struct origin {
    struct commit_record record;
    const struct roster *roster;  /* the nodes from now on */
    const struct roster *present; /* the same, and then any that are leaving */
    uint64_t incarnation;
    int failure; /* the errno that ended the last run, or 0 */
    bool has_moved;

    /* NULL without a state folder. */
    struct archive *archive;
    struct archive *folder;        /* this node's own part, for format 1 */
    const struct directory *owned; /* for the sizes of operators */
};

/* Zeroed, it can be closed. */
struct ledger {
    const struct origin *origin;
    int self;
    struct pager pager;
    struct pager past;    /* only to read */
    struct roster before; /* of the snapshot */
    struct space roster;
};

int ledger_open(struct ledger *ledger, const struct origin *origin, int self);
void ledger_close(struct ledger *ledger);

static inline bool ledger_is_leaving(const struct ledger *ledger)
{
    return (uint32_t)ledger->self >= ledger->origin->roster->count;
}

/* One of this node's spaces. */
void ledger_space(struct ledger *ledger, struct space *space, uint64_t owner, uint32_t part);

/* As node `old` of the snapshot left it. Unless something has moved, only this node's is there. */
void ledger_old_space(struct ledger *ledger, struct space *space, int old, uint64_t owner,
                      uint32_t part);

/* An old node to ask for what all ledgers have alike. */
int ledger_witness(const struct ledger *ledger);

/* The present node that `old` has become, by its folder or else by its name; or -1. */
int ledger_successor(const struct ledger *ledger, int old);

/* The one that sees to what `old` has left undone: its successor, if it has one. */
int ledger_executor(const struct ledger *ledger, int old);
