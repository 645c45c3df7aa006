/*
 * One state, shared among the stores of a real mesh, while nodes come, go and lose their disks.
 * Each node lives on a thread of its own. What every page must hold follows from the snapshot's
 * number.
 */
#include <stdlib.h>
#include <string.h>

#include "recovery/commit.h"
#include "recovery/replicas.h"
#include "tests/base/support.h"
#include "tests/net/cluster.h"

enum { NODES = 4, GROUPS = 24, GROUP_STEP = KEYED_SHARDS / GROUPS, PAGES = 4, FAR_PAGE = 300 };

static struct member {
    struct path folder;
    struct store *store;
    struct replicas *replicas;
    struct commit commit;
    struct pager pager;
    struct space spaces[GROUPS], roster;
    struct error error;
} members[NODES];

static struct {
    struct roster roster, present;
    struct standing standings[NODES];
    size_t ring_bytes;
    uint64_t rounds, seed;
} life;

static uint64_t address_of(int page)
{
    return (uint64_t)(page == PAGES - 1 ? FAR_PAGE : page) * PAGE_BYTES;
}

static bool changes_in(uint64_t round, int group, int page)
{
    return hash_finish(life.seed + (round << 16 | (uint64_t)group << 8 | (uint64_t)page)) % 3 == 0;
}

static uint64_t word_after(uint64_t round, int group, int page)
{
    while (round && !changes_in(round, group, page))
        round--;
    return round ? round << 16 | (uint64_t)group << 8 | (uint64_t)page : 0;
}

/* Of the pages that it owns, every `step`th. */
static int check(struct member *member, int step)
{
    uint64_t round = member->commit.newest.id.number;
    for (int i = 0; i < GROUPS * PAGES; i += step) {
        struct space *space = &member->spaces[i / PAGES];
        uint64_t wanted = word_after(round, i / PAGES, i % PAGES);
        if (space->pager && space_get(space, address_of(i % PAGES)) != wanted)
            return pager_check(&member->pager) ?: error_set(EDOM, "page %d is wrong", i);
    }
    return pager_check(&member->pager);
}

static int restore(struct member *member, int self)
{
    struct replicas *replicas = member->replicas;
    int found = replicas_restore(replicas, &member->commit.choice);
    if (found <= 0)
        return found;
    pager_open(&member->pager, &replicas->archive);
    for (uint32_t i = 0; i < GROUPS; i++)
        if (replicas->moves.placement.owner[i * GROUP_STEP] == self)
            space_open(&member->spaces[i], &member->pager,
                       (struct space_name){ 1, i * GROUP_STEP, 0 });
    TRY(check(member, 3)); /* these are borrowed, and the rest delivered */
    return commit_willing(&member->commit, 0);
}

static int cut(struct member *member, int self)
{
    const struct commit_record *record = &member->commit.record;
    struct pager ledger, *pagers[] = { &member->pager, &ledger };
    for (int i = 0; i < GROUPS * PAGES; i++)
        if (member->spaces[i / PAGES].pager && changes_in(record->id.number, i / PAGES, i % PAGES))
            space_set(&member->spaces[i / PAGES], address_of(i % PAGES),
                      word_after(record->id.number, i / PAGES, i % PAGES));
    pager_open(&ledger, NULL);
    space_open(&member->roster, &ledger, (struct space_name){ 0, ledger_shard(self), PART_ROSTER });
    if ((uint32_t)self < life.roster.count)
        roster_store(&life.roster, &member->roster);
    int result = pager_freeze(&ledger) ?: pager_freeze(&member->pager);
    result = result ?: replicas_prepare(member->replicas, record, pagers, COUNT_OF(pagers));
    space_close(&member->roster);
    pager_close(&ledger);
    return result ?: commit_prepared(&member->commit, (uint64_t[RECORD_TOTALS]){ 0 });
}

static int obey(struct node *node, int order, uint64_t *rounds)
{
    int self = node->config.self;
    struct member *member = &members[self];
    switch (order) {
    case ORDER_RESTORE:
        return restore(member, self);
    case ORDER_RUN:
        TRY(replicas_rebuild(member->replicas));
        return check(member, 2) ?: commit_whole(&member->commit, false);
    case ORDER_CUT:
        return cut(member, self);
    case ORDER_PUBLISH:
        TRY(store_scrub(member->store));
        TRY(++*rounds == life.rounds ? commit_stop(&member->commit) : 0);
        return commit_published(&member->commit);
    default:
        waker_sleep(&node->waker, -1, commit_deadline(&member->commit));
        return replicas_check(member->replicas);
    }
}

static int coordinate(struct node *node)
{
    int self = node->config.self;
    struct member *member = &members[self];
    TRY(mesh_join(&node->config, &node->mesh));
    member->replicas = replicas_open(&(struct replicas_config){ member->store, node->mesh,
                                                                &life.roster, &life.present, self,
                                                                life.ring_bytes, &node->waker });
    TRY(mesh_start(node->mesh, member->replicas->specs, member->replicas->spec_count));
    TRY(commit_begin(&member->commit,
                     &(struct commit_config){ node->mesh, member->store, &life.roster,
                                              &life.present, .self = self },
                     life.standings));
    for (uint64_t rounds = 0;;) {
        waker_arm(&node->waker);
        int order = commit_next(&member->commit);
        TRY(order);
        if (order == ORDER_END)
            return check(member, 1);
        TRY(obey(node, order, &rounds));
    }
}

static int live(struct node *node)
{
    struct member *member = &members[node->config.self];
    int result = coordinate(node);
    if (result == -ECONNRESET)
        result = commit_last_words(&member->commit, &node->waker);
    member->error = result < 0 ? *error_last() : (struct error){ 0 };
    if (result < 0 && !member->commit.failed_elsewhere)
        commit_fail(&member->commit, &member->error);
    replicas_halt(member->replicas);
    node_leave(node);
    for (int i = 0; i < GROUPS; i++)
        space_close(&member->spaces[i]);
    pager_close(&member->pager);
    member->pager = (struct pager){ 0 };
    replicas_close(member->replicas);
    return 0;
}

static void lose_disk(int node)
{
    store_close(members[node].store);
    members[node].folder = scratch_folder();
    members[node].store =
        store_open(&(struct store_config){ members[node].folder.text, .keep = 1 });
    assert_non_null(members[node].store);
}

/* All nodes join, and the first `staying` share the state. Returns the first node's error. */
static int run(struct cluster *cluster, int staying, int replicas)
{
    life.present = (struct roster){ .replicas = (uint32_t)replicas };
    for (int i = 0; i < NODES; i++) {
        const struct catalog_contents *contents = store_contents(members[i].store);
        life.standings[i] = choice_standing(contents);
        cluster->nodes[i].config.incarnation = store_incarnation(members[i].store);
        roster_add(&life.present, cluster->list[i].name, contents->writer);
    }
    life.roster = life.present;
    life.roster.count = (uint32_t)staying;
    life.rounds = 1 + random_below(&cluster->seed, 3);
    life.ring_bytes = random_below(&cluster->seed, 2) ? 0 : 2048;
    cluster_run(cluster, live);
    for (int i = 0; i < NODES; i++)
        assert_string_equal(members[i].error.message, members[0].error.message);
    return members[0].error.code ? error_raise(&members[0].error) : 0;
}

static struct cluster *begin(void **state)
{
    struct cluster *cluster = cluster_of(state, NODES);
    life.seed = random_next(&cluster->seed);
    for (int i = 0; i < NODES; i++)
        lose_disk(i);
    return cluster;
}

static void the_state_survives_as_many_lost_disks_as_it_has_replicas(void **state)
{
    struct cluster *cluster = begin(state);
    for (int i = 0; i < 8; i++) {
        int staying = 1 + (int)random_below(&cluster->seed, NODES);
        int replicas = (int)random_below(&cluster->seed, (uint64_t)staying);
        assert_ok(run(cluster, staying, replicas));
        for (int lost = 0; lost < replicas; lost++)
            lose_disk((int)random_below(&cluster->seed, NODES));
    }
    assert_ok(run(cluster, NODES, 1));
    assert_true(members[0].commit.newest.id.number >= 9);
}

static void one_loss_too_many_is_refused_by_name(void **state)
{
    struct cluster *cluster = begin(state);
    assert_ok(run(cluster, NODES, 1));
    lose_disk(0);
    lose_disk(2);
    assert_fails(run(cluster, NODES, 1), ERROR_OUT_OF_REACH,
                 "it needs a (its state folder is lost or out of date) or c (");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_state_survives_as_many_lost_disks_as_it_has_replicas),
        cmocka_unit_test(one_loss_too_many_is_refused_by_name),
    };
    int result = run_variants((const char *const[]){ "fake", "shm", "tcp", "verbs", NULL }, tests,
                              COUNT_OF(tests));
    for (int i = 0; i < NODES; i++)
        store_close(members[i].store);
    return result;
}
