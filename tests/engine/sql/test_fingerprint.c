/* The names under which state is stored. */
#include <inttypes.h>

#include "tests/engine/sql/jobs.h"

#define BY_WINDOW " GROUP BY window_start, window_end"

static uint64_t fingerprint_of(const char *statements)
{
    struct plan *plan = plan_of(statements);
    uint64_t fingerprint = node_fingerprint(find_node(plan, NODE_AGGREGATE));
    plan_free(plan);
    return fingerprint;
}

/* Stored format. If this fails, the change orphans users' state: do not just renew the values. */
static void fingerprints_keep_their_values(void **state)
{
    (void)state;
    static const struct {
        uint64_t fingerprint;
        const char *statements;
    } stored[] = {
        { 0x7d5ef7ee418f32e8, "SELECT COUNT(*) FROM t" },
        { 0xdca70ca62ee59104,
          "SELECT SUM(price), AVG(d), MIN(s), MAX(dt) FROM " TUMBLE_T BY_WINDOW ", b, tiny" },
        { 0x6a2461a37c1f3089, "SELECT COUNT(f) FROM " HOP_T " WHERE window_end > ltz" BY_WINDOW },
        { 0x17df836677c7e0d9,
          "SELECT SUM(CASE WHEN s LIKE 'a%' OR i IN (1, 2) THEN wide * 1.5 ELSE -1e3 END) "
          "FROM t WHERE small IS NOT NULL GROUP BY FLOOR(ts TO HOUR)" },
        { 0x38bf888225fc072b,
          "CREATE TABLE g (n INT, twice AS n * 2, s STRING) WITH ('connector' = 'datagen');"
          "SELECT MAX(twice) FROM g" },
    };
    for (size_t i = 0; i < COUNT_OF(stored); i++) {
        uint64_t found = fingerprint_of(stored[i].statements);
        check(found == stored[i].fingerprint, "%#" PRIx64 " for %s", found, stored[i].statements);
    }
}

static void spelling_and_what_follows_do_not_count(void **state)
{
    (void)state;
    static const char *const same[] = {
        "SELECT s, SUM(i + 1) FROM t WHERE d <> 0 GROUP BY s",
        "select s,sum((i+1)) -- total\n\tfrom `t` /* all */ where d!=0 group by s;",
        "SELECT SUM(x.i + 1) AS total, x.s AS k FROM t AS x WHERE x.d <> 0 GROUP BY x.s",
        ("CREATE VIEW v (n, unused, k) AS SELECT i + 1, b, s FROM t WHERE d <> 0;"
         "SELECT SUM(n) FROM v GROUP BY k"),
        "INSERT INTO console SELECT s, 1 FROM t WHERE d <> 0 GROUP BY s HAVING SUM(i + 1) > 9",
    };
    for (size_t i = 1; i < COUNT_OF(same); i++)
        check(fingerprint_of(same[i]) == fingerprint_of(same[0]), "%s", same[i]);
}

#define OF_TABLE(columns, path)                                                          \
    ("CREATE TABLE u (" columns ") WITH ('connector' = 'filesystem', 'format' = 'csv', " \
     "'path' = '" path "'); SELECT COUNT(*) FROM u")
#define OF_HOP(arguments) \
    ("SELECT SUM(i) FROM HOP(TABLE t, DESCRIPTOR(ts), " arguments ")" BY_WINDOW)

static void whatever_changes_the_state_counts(void **state)
{
    (void)state;
    static const char *const different[] = {
        "SELECT SUM(i) FROM t",
        "SELECT AVG(i) FROM t",
        "SELECT SUM(small) FROM t",
        "SELECT SUM(i), COUNT(*) FROM t",
        "SELECT COUNT(*), SUM(i) FROM t",
        "SELECT SUM(i - small) FROM t",
        "SELECT SUM(small - i) FROM t",
        "SELECT SUM(i) FROM t WHERE s = 'a'",
        "SELECT SUM(i) FROM t WHERE s = 'b'",
        "SELECT SUM(i) FROM t GROUP BY s, b",
        "SELECT SUM(i) FROM t GROUP BY b, s",
        "SELECT SUM(i) FROM t GROUP BY UPPER(s)",
        "SELECT SUM(i) FROM t GROUP BY LOWER(s)",
        "SELECT SUM(i) FROM t GROUP BY FLOOR(ts TO MONTH)",
        "SELECT SUM(i) FROM t GROUP BY FLOOR(ts TO MILLISECOND)",
        OF_HOP("INTERVAL '2' HOUR, INTERVAL '4' HOUR"),
        OF_HOP("INTERVAL '1' HOUR, INTERVAL '4' HOUR"),
        OF_HOP("INTERVAL '2' HOUR, INTERVAL '6' HOUR"),
        OF_HOP("INTERVAL '2' HOUR, INTERVAL '4' HOUR, INTERVAL '1' HOUR"),
        OF_TABLE("x TIMESTAMP(3)", "a"),
        OF_TABLE("x TIMESTAMP(3)", "b"),
        OF_TABLE("y TIMESTAMP(3)", "a"),
        OF_TABLE("x TIMESTAMP(3) NOT NULL", "a"),
        OF_TABLE("x TIMESTAMP(3), WATERMARK FOR x AS x", "a"),
        OF_TABLE("x TIMESTAMP(3), WATERMARK FOR x AS x - INTERVAL '1' SECOND", "a"),
    };
    uint64_t found[COUNT_OF(different)];
    for (size_t i = 0; i < COUNT_OF(different); i++) {
        found[i] = fingerprint_of(different[i]);
        for (size_t j = 0; j < i; j++)
            check(found[i] != found[j], "%s\n%s", different[i], different[j]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fingerprints_keep_their_values),
        cmocka_unit_test(spelling_and_what_follows_do_not_count),
        cmocka_unit_test(whatever_changes_the_state_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
