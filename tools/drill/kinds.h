/* What each kind of fault does. faults.c lists them by name. */
#pragma once

#include "tools/drill/network.h"
#include "tools/drill/strike.h"

/* How many commits a job gets to come upon damage, or to need more room. */
enum { COMMITS_TO_NOTICE = 3 };

/* kills.c */
int strike_kill(struct strike *s);
int strike_kill_all(struct strike *s);
int strike_kill_snapshot(struct strike *s);
int strike_kill_commit(struct strike *s);
int strike_kill_recovery(struct strike *s);

/* silences.c */
int strike_pause(struct strike *s);
int strike_freeze(struct strike *s);
int strike_partition(struct strike *s);

/* disks.c */
int strike_damage_page(struct strike *s);
int strike_damage_catalog(struct strike *s);
int strike_fill(struct strike *s);
int strike_lose_disk(struct strike *s);

/* relistings.c */
int strike_lose_node(struct strike *s);
int strike_rescale(struct strike *s);

/* failovers.c */
int strike_failover_death(struct strike *s);
int strike_failover_freeze(struct strike *s);
int strike_failover_partition(struct strike *s);

/* Steps that several of those files have in common. */

/* The victim dies between a commit and the end of its publishing. Its state goes with it. */
int kill_for_good(struct strike *s);

/* Cuts the victim off, in a seeded way; from all others, or maybe just from one. */
struct partition {
    int count;
    struct cut cuts[2];
};
int partition_make(struct strike *s, struct partition *partition, bool from_all);
int partition_heal(struct strike *s, const struct partition *partition);

int thaw(struct strike *s);
