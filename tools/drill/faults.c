#include "tools/drill/faults.h"

#include "tools/drill/kinds.h"
#include "tools/drill/needs.h"

enum {
    NEEDS_COPIES = NEED_PEERS | NEED_REPLICAS,
    NEEDS_HEIRS = NEEDS_COPIES | NEED_SHARED_INPUT | NEED_SHARED_OUTPUT,
    NEEDS_FAILOVER = NEEDS_HEIRS | NEED_ETCD | NEED_SPARE,
};

const struct fault_kind fault_kinds[FAULT_KINDS] = {
    { "kill", "kill one node", strike_kill, .snapshots = 2 },
    { "kill-all", "kill every node", strike_kill_all, .snapshots = 2 },
    { "kill-snapshot", "kill a node during a snapshot", strike_kill_snapshot, .snapshots = 1 },
    { "kill-commit", "kill a node during a commit", strike_kill_commit, .snapshots = 3 },
    { "kill-recovery", "kill a node, and one during the recovery", strike_kill_recovery,
      .snapshots = 2 },
    { "pause", "freeze a node for less than the heartbeat timeout", strike_pause, .snapshots = 4 },
    { "freeze", "freeze a node until the others give it up", strike_freeze, .snapshots = 2,
      .needs = NEED_PEERS },
    { "damage-page", "damage a page of the newest snapshot", strike_damage_page, .snapshots = 3 },
    { "damage-catalog", "damage the catalog", strike_damage_catalog, .snapshots = 2 },
    { "fill", "fill a node's state folder", strike_fill, .snapshots = 2 * COMMITS_TO_NOTICE,
      .needs = NEED_OWN_DISK },
    { "lose-disk", "lose a node's disk, and then another's", strike_lose_disk, .snapshots = 5,
      .needs = NEEDS_COPIES },
    { "lose-node", "kill a node for good during a commit; restart without it", strike_lose_node,
      .snapshots = 5, .needs = NEEDS_HEIRS },
    { "rescale", "go to one node less, and then to one more", strike_rescale, .snapshots = 12,
      .needs = NEED_PEERS | NEED_SHARED_INPUT | NEED_SPARE },
    { "partition", "cut the network for a while", strike_partition, .snapshots = 2,
      .needs = NEED_PEERS | NEED_NETWORK },
    { "failover-death", "kill a node for good during a commit; etcd fails over",
      strike_failover_death, .snapshots = 12, .needs = NEEDS_FAILOVER },
    { "failover-freeze", "freeze a node, and wake it after the failover", strike_failover_freeze,
      .snapshots = 12, .needs = NEEDS_FAILOVER },
    { "failover-partition", "cut a node off, and heal that after the failover",
      strike_failover_partition, .snapshots = 30, .needs = NEEDS_FAILOVER | NEED_NETWORK },
};

int fault_strike(struct run *run, const struct fault *fault, struct effect *effect)
{
    const struct fault_kind *kind = &fault_kinds[fault->kind];
    struct strike strike = { .run = run,
                             .name = kind->name,
                             .node = fault->node,
                             .commits = run->commits + fault->commits,
                             .random = fault->random,
                             .is_last = fault->is_last,
                             .effect = effect };
    *effect = (struct effect){ .kind = fault->kind };
    if (!is_ending(run))
        TRY(kind->strike(&strike));
    pardon_all(run);
    if (!effect->fired)
        run_log(run, "%s: too late; the input has ended", kind->name);
    return 0;
}
