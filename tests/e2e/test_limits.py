"""Bounds that a job meets: its memory, the snapshots that it keeps, the folder's lock, retries."""
import os
import re
import signal

import pytest
from restarts import HOPPING, RATE, STATE, Run, assert_complete, committed, parts, run_a_while

KEYS = 150_000
# The second aggregation keeps every key to the end; the first stays small.
GROWING = f"""
CREATE TABLE numbers (id BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH (
  'connector' = 'datagen', 'rows-per-second' = '100000000', 'scan.parallelism' = '2',
  'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '{KEYS}'
);
CREATE TABLE counts (id BIGINT, n BIGINT)
WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');
SELECT MAX(id) FROM numbers;
INSERT INTO counts SELECT id, COUNT(*)
FROM TABLE(TUMBLE(TABLE numbers, DESCRIPTOR(ts), INTERVAL '1' DAY))
GROUP BY window_start, window_end, id;
"""


@pytest.mark.threaded
@pytest.mark.parametrize("nodes", [(), ("--nodes", 2)], ids=["alone", "cluster"])
def test_outgrowing_the_memory_names_the_operator_and_loses_nothing(weir, nodes):
    flags = (*STATE, *nodes, "--report", "report")
    run = Run(weir, GROWING, *flags, "--rate", 2000, "--snapshot-every", "20ms")
    run.wait_for(lambda: run.out.read_text().count("\n") > 10)
    run.stop()
    named = r"outgrown --memory {}; [\d.]+ .iB of it belongs to 'aggregate COUNT\(\*\) by id"
    for memory, shown in (("5M", "5 MiB"), ("64k", "64 KiB")):  # as it runs, and as it starts
        log = weir.run(GROWING, *flags, "--memory", memory, status=1).stderr
        assert re.search(named.format(shown), log) and "nothing is lost" in log
        assert weir.report()["state_bytes"] < 11 << 20
    weir.run(GROWING, *flags, "--memory", "1G")
    assert weir.report()["restored_snapshot"] > 0
    assert_complete(weir, sorted(f"{key},1" for key in range(1, KEYS + 1)))


@pytest.mark.parametrize(
    "flags, message",
    [
        (("--memory", "lots"), "--memory: 'lots' is not a size"),
        (("--keep-snapshots", 33), "--keep-snapshots is from 1 to 32"),
        (("--from-snapshot", 3), "that --state gives"),
        (("--from-snapshot", "last"), "takes a whole number"),
        (("--from-snapshot", 3, *STATE), "does not keep snapshot 3; it has none"),
    ],
)
def test_bad_options(weir, events, flags, message):
    assert message in weir.run(HOPPING, *flags, status=2).stderr


@pytest.mark.parametrize("nodes", [(), ("--nodes", 2)], ids=["alone", "cluster"])
def test_going_back_repeats_exactly_the_files_of_later_snapshots(weir, events, nodes):
    flags = (*nodes, "--keep-snapshots", 32, "--report", "report")
    run_a_while(weir, HOPPING, *flags, "--snapshot-every", "200ms").stop()
    chosen = weir.report()["snapshots"]
    weir.run(HOPPING, *STATE, *flags)
    refusal = weir.run(HOPPING, *STATE, *flags, "--from-snapshot", 999, status=2).stderr
    assert f" {chosen}, {chosen + 1}" in refusal

    for part in parts(weir):
        if int(part.name.split("-")[3]) > chosen:
            part.unlink()
    run = run_a_while(weir, HOPPING, *flags, "--from-snapshot", chosen)
    assert f" to {chosen}; the output since then will be written again" in run.log()
    if nodes:  # a node that is started again does not go back a second time
        os.kill(run.pids("node-0")[0], signal.SIGKILL)
        run.wait_for(lambda: len(run.pids("node-0")) == 2)
        run.wait_for_output()
    run.kill()
    weir.run(HOPPING, *STATE, *nodes)
    assert_complete(weir, events.answers[HOPPING])


def test_a_folder_in_use_is_refused(weir, events):
    run = run_a_while(weir, HOPPING)
    assert "state/node-0 is in use" in weir.run(HOPPING, *STATE, status=1).stderr
    run.stop()
    weir.run(HOPPING, *STATE)
    assert_complete(weir, events.answers[HOPPING])


def test_a_node_that_keeps_dying_at_one_place_is_given_up(weir, events):
    run_a_while(weir, HOPPING, "--nodes", 2).stop()
    before = committed(weir)
    run = Run(weir, HOPPING, *STATE, *RATE, "--nodes", 2, "--snapshot-every", "1h")
    for lives in range(1, 11):
        run.wait_for(lambda: len(run.pids("node-1")) == lives)
        os.kill(run.pids("node-1")[-1], signal.SIGKILL)
    run.finish(status=1)
    assert re.search(r"10 times at snapshot \d+ with no progress", run.log())
    assert len(run.pids("node-1")) == 10 and committed(weir) == before
