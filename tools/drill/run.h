/*
 * One run of the job, as the director sees it. While it waits for anything it takes in the agents'
 * news and starts the nodes that are down, as a service manager would. A wait fails if a node ends
 * in a way that no fault accounts for, if the job hangs, or with ECANCELED at a signal.
 */
#pragma once

#include "base/error.h"
#include "base/fault.h"
#include "base/files.h"
#include "tools/drill/hosts.h"
#include "tools/drill/wire.h"

/* What all runs have in common. */
struct setup {
    struct options options;
    struct hosts hosts;
    struct path folder; /* the working directory */
    struct buffer job;  /* its text */
    uint32_t kinds;     /* a bit for each of fault_kinds that is in use */
    int signals;
};

/* One that is away is neither started nor waited for. */
enum life { NODE_DOWN, NODE_UP, NODE_FINISHED, NODE_AWAY };

/* In the cluster file. */
enum role { ROLE_NONE, ROLE_MEMBER, ROLE_STANDBY, ROLE_LEAVING };

struct member {
    struct line line;
    char *address, *scratch;
    enum life life;
    enum role role;
    bool doomed;         /* it may be killed, and then stays down until this is cleared */
    bool restored;       /* since the last run_watch() */
    bool has_committed;  /* since then, and since it last restored */
    bool is_left_behind; /* the others have gone on without it, and it has not restored since */
    bool has_left;       /* its last process said that it is leaving */
    bool trapped;        /* its last process sprang a trap, at: */
    enum fault_point trapped_at;
    struct error error; /* that ended its last process */
};

struct run {
    const struct setup *setup;
    FILE *timeline; /* or NULL */
    double rate;
    unsigned needs;     /* of its faults */
    int64_t time_limit; /* from the start; or 0 for as long as it goes on committing */

    int count;            /* of the usual nodes */
    struct member *nodes; /* those, and then the spare node and the site */
    int workers;          /* for nodes that start; 0 for the usual number */
    uint64_t secret[2];
    int commits;                     /* since the job last restored */
    int heals;                       /* times that a node has turned to the replicas */
    int rollbacks;                   /* that nodes have announced */
    int64_t first_row_at, commit_at; /* the first after a restore, since run_watch(); or 0 */
    bool was_degraded;               /* the job has said that it lost copies, since then */
    int64_t rebuilt_at;              /* when it said that they were rebuilt; or 0 */
    struct path excuse;              /* an error that names this is expected; or empty */
    int64_t rows_in;
    char transport[8];
    int64_t started_at, progress_at, news_at;
    struct message message;
    bool replied;
    struct arena arena;
};

/* A node for faults that take one more than usual. */
static inline int run_spare(const struct run *run)
{
    return run->count;
}

/* An agent with no node. It has what the nodes share: an output folder, etcd, a router. */
static inline int run_site(const struct run *run)
{
    return run->count + 1;
}

/* Those two have agents only if the faults need them. */
static inline bool run_has(const struct run *run, int node)
{
    return run->nodes[node].line.pid != 0;
}

/* Adds a line to the timeline. */
void run_log(const struct run *run, const char *format, ...) PRINTF_LIKE(2, 3);

int run_tell(struct run *run, int node, enum message_kind kind, int64_t value, const void *bytes,
             size_t length);

/* The same, for an order that has a reply. That is in run->message until the next wait. */
int run_ask(struct run *run, int node, enum message_kind kind, int64_t value, const void *bytes,
            size_t length);

/* Waits for one piece of news, but not beyond `until`. */
int run_wait(struct run *run, int64_t until);

/* Starts to look out for a recovery. */
void run_watch(struct run *run);

int run_start(struct run *run, int node);
int run_finish(struct run *run);

/* Of the nodes that are not leaving. */
int run_count(const struct run *run, enum life life);
int run_members(const struct run *run);
