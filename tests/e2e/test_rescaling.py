"""Restarts on other nodes than before."""
import fcntl
import os
import re
import shutil
import time

import pytest
from restarts import GENERATED, HOPPING, ROWS, SLOWLY, STATE
from restarts import assert_complete, committed, parts, run_a_while

LOCAL_INPUT = HOPPING.replace("'path' = 'in'", "'path' = 'own', 'source.node-local' = 'true'")


def folders(weir):
    return sorted(path.name for path in (weir.dir / "state").iterdir())


def unpublish(files):
    """As after a crash between the commit of a job's only snapshot and its publishing."""
    assert files
    for file in files:
        file.rename(file.with_name("." + file.name))


@pytest.mark.threaded
@pytest.mark.parametrize("replicas", [(), ("--replicas", 0)], ids=["replicas", "none"])
def test_any_node_count_may_follow_a_kill(weir, events, replicas):
    for count, workers in ((3, 2), (2, 1), (4, 1), (1, 3), (5, 1)):
        run_a_while(weir, HOPPING, "--nodes", count, "--workers", workers, *replicas).kill()
    done = weir.run(HOPPING, *STATE, "--report", "report")
    assert "from 5 nodes to 1" in done.stderr and weir.report()["recoveries"] == 0
    assert folders(weir) == ["node-0"]
    assert_complete(weir, events.answers[HOPPING])


def test_generated_partitions_move_too(weir):
    for count in (4, 3, 6):
        run_a_while(weir, GENERATED, "--nodes", count).kill()
    weir.run(GENERATED, *STATE, "--nodes", 2)
    assert sorted(int(line.split(",")[0]) for line in committed(weir)) == list(range(1, ROWS + 1))


def test_hundreds_of_files_keep_their_positions(weir):
    sql = """
        CREATE TABLE numbers (n INT)
        WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv');
        CREATE TABLE copies (n INT)
        WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');
        INSERT INTO copies SELECT n FROM numbers;"""
    for file in range(600):
        weir.write(f"in/{file}.csv", "".join(f"{n}\n" for n in range(file * 100, file * 100 + 100)))
    for count in (3, 2, 5):
        run_a_while(weir, sql, "--nodes", count).kill()
    weir.run(sql, *STATE)
    assert sorted(map(int, committed(weir))) == list(range(60_000))


def test_a_job_may_be_edited_as_it_is_rescaled(weir, events):
    extra = "CREATE TABLE void (k STRING, n BIGINT) WITH ('connector' = 'blackhole');"
    extra += "INSERT INTO void SELECT k, COUNT(*) FROM events GROUP BY k;"
    run_a_while(weir, HOPPING + extra, "--nodes", 3).kill()
    weir.run(HOPPING, *STATE, "--nodes", 2, "--drop-state")
    assert_complete(weir, events.answers[HOPPING])
    assert "COUNT(*) by k\n" not in weir.command("state", "list", "state").stdout


def test_a_leaving_node_hands_over_and_exits(weir, events, cluster):
    none = ("--replicas", 0)
    cluster.run_a_while("abc", *none).kill()
    cluster.list("abc", leaving="a")
    nodes = cluster.start_all("bca", *SLOWLY, *none)
    leaver = nodes.pop("a")
    leaver.finish()
    assert "handed its state over" in leaver.log()
    nodes["b"].wait_for_output()
    assert folders(weir) == ["node-b", "node-c"]

    nodes["c"].kill()  # with the line still in its file
    nodes["c"] = cluster.start("c", *SLOWLY, *none)
    nodes["c"].wait_for_output()
    nodes.kill()
    cluster.list("dcbe")
    cluster.start_all("bcde", *none).finish()
    assert_complete(weir, events.answers[HOPPING])


def test_a_node_that_has_left_is_turned_away(weir, events, cluster):
    cluster.list("abc", leaving="c")
    nodes = cluster.start_all("abc", *SLOWLY)
    nodes.pop("c").finish()
    nodes.stop()
    waiting = cluster.start("a")
    late = cluster.start("c")
    late.finish()
    assert "do not need this one" in late.log()
    cluster.start("b").finish()
    waiting.finish()
    assert_complete(weir, events.answers[HOPPING])


@pytest.mark.threaded
@pytest.mark.parametrize("names", ["ac", "abc"])
def test_a_node_that_has_left_is_turned_away_while_the_job_runs(weir, events, cluster, names):
    cluster.list(names, leaving="c")
    nodes = cluster.start_all(names, "--rate", 10)
    nodes.pop("c").finish()
    nodes["a"].wait_for(lambda: "resuming from" in nodes["a"].log())
    late = cluster.start("c")
    late.finish()
    assert "do not need this one" in late.log() and "rolling back" not in nodes.stop().log()


def test_a_leaving_node_is_not_turned_away_by_one_that_was_absent(weir, events, cluster):
    """The last that b knows of is a time when it ran with a alone, as it will again."""
    cluster.list("ab")
    cluster.run_a_while("ab").stop()
    cluster.list("ac")
    cluster.run_a_while("ac", "--replicas", 0).stop()
    cluster.list("abc", leaving="c")
    assert "handed its state over" in cluster.start_all("bca").finish()["c"].log()
    assert_complete(weir, events.answers[HOPPING])


def test_a_dead_nodes_state_comes_from_replicas(weir, events, cluster):
    cluster.run_a_while("abc").kill()
    shutil.rmtree(weir.dir / "state/node-a")
    cluster.list("bc")
    assert "degraded" in cluster.start_all("bc").finish().log()
    assert_complete(weir, events.answers[HOPPING])


def test_the_survivors_publish_what_a_dead_node_committed(weir, events, cluster):
    cluster.start_all("abc", "--snapshot-every", "1h").finish()
    unpublish(parts(weir))
    shutil.rmtree(weir.dir / "state/node-a")
    cluster.list("bc")
    cluster.start_all("bc").finish()
    assert_complete(weir, events.answers[HOPPING])


def test_state_that_is_out_of_reach_names_its_node(weir, events, cluster):
    cluster.run_a_while("abc", "--replicas", 0).stop()
    cluster.list("ac")
    for run in cluster.start_all("ac").finish(status=1).values():
        assert "it needs b (not among the nodes)" in run.log()


def test_renamed_nodes_do_not_start_afresh(weir, events, cluster):
    cluster.run_a_while("abc").stop()
    cluster.list("xy")
    assert "state/node-a has the state of" in cluster.start_all("xy").finish(status=2).log()
    cluster.start("x", "--dry-run").finish(status=2)


def test_a_job_moves_between_one_host_and_a_cluster(weir, events, cluster):
    run_a_while(weir, HOPPING, "--nodes", 3).kill()
    cluster.run_a_while("abc").kill()
    assert folders(weir) == ["node-a", "node-b", "node-c"]
    weir.run(HOPPING, *STATE, "--nodes", 2)
    assert folders(weir) == ["node-0", "node-1"]
    assert_complete(weir, events.answers[HOPPING])


def test_a_cluster_waits_for_the_folder_of_a_node_that_is_still_dying(weir, events, cluster):
    run_a_while(weir, HOPPING, "--nodes", 2).stop()
    lock = os.open(weir.dir / "state/node-0", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    nodes = cluster.start_all("abc")
    time.sleep(0.7)
    os.close(lock)
    nodes.finish()
    assert_complete(weir, events.answers[HOPPING])


def test_output_on_a_nodes_own_disk_needs_that_node(weir, events, cluster):
    cluster.separate_hosts()
    cluster.start_all("abc", "--snapshot-every", "1h").finish()
    unpublish(list(weir.dir.glob("c/out/part-*")))
    cluster.list("ab")
    refusal = cluster.start_all("ab").finish(status=1).log()
    assert re.search(r"out/part-\S+, which c committed, is out of reach", refusal)

    cluster.list("abc", leaving="c")
    cluster.start_all("abc").finish()
    assert cluster.committed() == events.answers[HOPPING]


def test_each_node_may_read_files_of_its_own(weir, events, cluster):
    cluster.separate_hosts()
    for name, text in zip("abc", events.texts):
        weir.write(f"{name}/own/events.csv", text)
    cluster.sql = LOCAL_INPUT.replace("'true'", "'false'")
    assert "'source.node-local'" in cluster.start_all("abc").finish(status=2).log()
    assert "cannot be used with --nodes" in weir.run(LOCAL_INPUT, "--nodes", 2, status=2).stderr

    cluster.sql = LOCAL_INPUT
    nodes = cluster.start_all("abc", *SLOWLY)
    nodes["a"].wait_for(lambda: len(list(weir.dir.glob("*/out/part-*"))) > 6)
    nodes.stop()
    cluster.list("abc", leaving="b")
    refusal = cluster.start_all("abc").finish(status=1).log()
    assert "needs b, which has yet to finish 1 of its own files in own" in refusal

    shutil.rmtree(weir.dir / "a/state")
    weir.write("d/own/events.csv", events.texts[0])
    cluster.list("dcba")
    assert "own/events.csv" in cluster.start_all("abcd").finish()["d"].log()
    assert cluster.committed() == events.answers[HOPPING]


def test_an_old_folder_does_not_shut_out_a_newer_one_that_is_leaving(weir, events):
    run_a_while(weir, HOPPING, "--nodes", 2).stop()
    run_a_while(weir, HOPPING).stop()
    shutil.copytree(weir.dir / "state/node-0", weir.dir / "old")
    run_a_while(weir, HOPPING, "--nodes", 2).stop()
    shutil.rmtree(weir.dir / "state/node-0")
    (weir.dir / "old").rename(weir.dir / "state/node-0")
    weir.run(HOPPING, *STATE)
    assert folders(weir) == ["node-0"]
    assert_complete(weir, events.answers[HOPPING])


def test_a_cluster_shrinks_back_though_one_folder_never_saw_it_grow(weir, events, cluster):
    cluster.list("a")
    cluster.run_a_while("a").stop()
    shutil.copytree(weir.dir / "state/node-a", weir.dir / "old")
    cluster.list("ab")
    cluster.run_a_while("ab").stop()
    shutil.rmtree(weir.dir / "state/node-a")
    (weir.dir / "old").rename(weir.dir / "state/node-a")
    cluster.list("ab", leaving="b")
    cluster.start_all("ab").finish()
    assert_complete(weir, events.answers[HOPPING])


def test_a_copy_of_a_folder_is_neither_used_nor_removed(weir, events):
    run_a_while(weir, HOPPING, "--nodes", 2).stop()
    shutil.copytree(weir.dir / "state/node-1", weir.dir / "state/node-1.bak")
    refusal = weir.run(HOPPING, *STATE, "--nodes", 2, status=1).stderr
    assert "node-1 and node-1.bak are copies of one" in refusal
    assert folders(weir) == ["node-0", "node-1", "node-1.bak"]


def test_a_finished_job_is_rebuilt_and_handed_over_too(weir, events):
    weir.run(HOPPING, *STATE, "--nodes", 3)
    for node in (1, 2):
        shutil.rmtree(weir.dir / f"state/node-{node}")
        said = weir.run(HOPPING, *STATE, "--nodes", 3).stderr
        assert "copies are rebuilt" in said and "already finished" in said
    assert "already finished" in weir.run(HOPPING, *STATE).stderr
    assert folders(weir) == ["node-0"]
    assert_complete(weir, events.answers[HOPPING])


def test_a_stop_during_a_hand_over_ends_every_node(weir, events, cluster):
    for delay in (0, 0.002, 0.005, 0.01):
        cluster.list("abc")
        cluster.run_a_while("abc").stop()
        cluster.list("abc", leaving="c")
        nodes = cluster.start_all("bac", *SLOWLY)
        nodes["a"].wait_for(lambda: "moving the state" in nodes["a"].log())
        time.sleep(delay)
        nodes.stop()
    cluster.start_all("ab").finish()
    assert_complete(weir, events.answers[HOPPING])
