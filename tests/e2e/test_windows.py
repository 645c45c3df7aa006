"""Windows and grouping against a separate calculation, whatever the workers, nodes and chunks."""
from collections import Counter, defaultdict

import pytest
from streams import AGGREGATES, Stream, Window, aggregate, as_counter, fold, timestamp, windowed

LAYOUTS = [
    (["--workers", 1], 1 << 17),
    (["--workers", 5], 64),
    (["--workers", 2, "--nodes", 3, "--transport", "shm"], 1024),
    (["--workers", 1, "--nodes", 2, "--transport", "tcp"], 4096),
]
WINDOWS = [Window(2, 2), Window(5, 5, -2), Window(6, 2), Window(7, 3, 1), Window(2, 5, 4)]


def each_layout(weir, sql):
    for flags, chunk in LAYOUTS:
        yield weir.rows(sql, *flags, "--report", "report", env={"WEIR_CHUNK_BYTES": str(chunk)})


@pytest.mark.threaded
@pytest.mark.parametrize("seed, window", enumerate(WINDOWS), ids=str)
def test_one_answer(weir, seed, window):
    stream = Stream.make(seed, 1500)
    expected, late = windowed(stream, window)
    assert late > 0
    sql = f"""{stream.table(weir)}
        SELECT window_start, k, {AGGREGATES} FROM {window.sql()}
        GROUP BY window_start, window_end, k"""
    for rows in each_layout(weir, sql):
        assert as_counter(rows) == expected
        report = weir.report()
        assert report["rows_in"] == sum(map(len, stream.files))
        assert (report["rows_out"], report["rows_late"]) == (len(rows), late)


def test_many_slices_to_a_window_with_no_key(weir):
    stream, window = Stream.make(10, 3000), Window(40, 1)
    sql = f"""{stream.table(weir)}
        SELECT window_start, {AGGREGATES} FROM {window.sql()} GROUP BY window_start, window_end"""
    assert as_counter(weir.rows(sql)) == windowed(stream, window, by_key=False)[0]


def test_a_filter_on_the_window_comes_before_the_aggregates(weir):
    stream, window = Stream.make(11, 1500), Window(6, 2)
    sql = f"""{stream.table(weir)}
        SELECT window_start, k, {AGGREGATES} FROM {window.sql()}
        WHERE window_start >= TIMESTAMP '1970-01-01 00:00:04'
        GROUP BY window_start, window_end, k"""
    for rows in each_layout(weir, sql):
        assert as_counter(rows) == windowed(stream, window, keep=lambda start: start >= 4000)[0]


def test_a_filter_on_the_window_hides_no_late_row(weir):
    stream, window = Stream.make(15, 1500), Window(4, 2)
    sql = f"""{stream.table(weir)}
        SELECT COUNT(*) FROM {window.sql()} WHERE window_end <= t + INTERVAL '2' SECOND
        GROUP BY window_start, window_end"""
    weir.run(sql, "--report", "report")
    assert weir.report()["rows_late"] == windowed(stream, window)[1] > 0


def test_a_window_function_alone_drops_nothing_and_can_pause_within_a_row(weir):
    stream, window = Stream.make(12, 100), Window(30, 1)
    sql = f"{stream.table(weir)} SELECT window_start, window_time, v FROM {window.sql()}"
    expected = Counter(
        (timestamp(start), timestamp(start + 29_999), v)
        for t, _, v, _ in stream.rows()
        for start in window.starts(t)
    )
    assert as_counter(weir.rows(sql, env={"WEIR_RING_BYTES": "256"})) == expected


@pytest.mark.threaded
def test_windows_over_windows(weir):
    stream, inner, outer = Stream.make(13, 1500), Window(1, 1), Window(10, 5)
    sql = f"""{stream.table(weir)}
        CREATE VIEW seconds AS SELECT window_time AS at_time, k, COUNT(*) AS n FROM {inner.sql()}
        GROUP BY window_start, window_end, window_time, k;
        SELECT window_start, MAX(n), SUM(n) FROM {outer.sql("seconds", "at_time")}
        GROUP BY window_start, window_end"""
    seconds = Counter((t // 1000, k) for t, k, _, w in stream.rows() if t // 1000 * 1000 + 999 > w)
    counts = defaultdict(list)
    for (second, _), n in seconds.items():
        for start in outer.starts(second * 1000 + 999):
            counts[timestamp(start)].append(n)
    expected = Counter((start, max(ns), sum(ns)) for start, ns in counts.items())
    for rows in each_layout(weir, sql):
        assert as_counter(rows) == expected


@pytest.mark.threaded
def test_an_updating_result_folds_to_the_answer(weir):
    stream = Stream.make(14, 1500)
    groups = defaultdict(list)
    for _, k, v, _ in stream.rows():
        groups[k].append((k, v))
    expected = Counter((k, *aggregate(rows)) for k, rows in groups.items())
    expected = Counter(row for row in expected if row[1] % 2)
    sql = f"""{stream.table(weir)}
        SELECT k, {AGGREGATES} FROM events GROUP BY k HAVING MOD(COUNT(*), 2) = 1"""
    assert expected
    for changes in each_layout(weir, sql):
        assert fold(changes) == expected


def test_keys_that_never_repeat_nearby(weir):
    """More keys than the table of partial results holds, so that it gives up folding."""
    sql = """
        CREATE TABLE numbers (n BIGINT) WITH (
          'connector' = 'datagen', 'rows-per-second' = '99999999',
          'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '299999');
        SELECT MOD(n, 100000) AS k, SUM(n) FROM numbers GROUP BY MOD(n, 100000)
        HAVING COUNT(*) = 3 AND MOD(MIN(n), 100) = 0"""
    expected = Counter((k, 3 * k + 300_000) for k in range(0, 100_000, 100))
    assert fold(weir.rows(sql, "--workers", 3)) == expected


def test_late_rows_are_announced(weir):
    stream, window = Stream.make(0, 1500), Window(2, 2)
    sql = f"""{stream.table(weir)}
        SELECT COUNT(*) FROM {window.sql()} GROUP BY window_start, window_end"""
    late = windowed(stream, window)[1]
    assert f"{late} of {sum(map(len, stream.files))} rows came too late" in weir.run(sql).stderr
