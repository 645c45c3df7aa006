"""Where threads and memory are, in a guest whose CPUs 0-1 and 2-3 are two NUMA nodes."""
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from guests import ROOT, RXE_LAB, WEIR

pytestmark = pytest.mark.lab

# Its first row says that every worker has tens of thousands of keys.
JOB = """
CREATE TABLE t (id BIGINT) WITH (
  'connector' = 'datagen', 'rows-per-second' = '300000', 'scan.parallelism' = '8',
  'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '1000000000'
);
CREATE TABLE totals (n BIGINT) WITH ('connector' = 'print');
INSERT INTO totals SELECT k FROM (
  SELECT k, COUNT(*) AS n FROM (SELECT MOD(id, 300007) AS k FROM t) GROUP BY k
) WHERE n = 2 AND MOD(k, 1000) = 0;
"""


@pytest.fixture(scope="module")
def records(tmp_path_factory: pytest.TempPathFactory) -> Path:
    share = tmp_path_factory.mktemp("numa") / "share"
    share.mkdir()
    (share / "job.sql").write_text(JOB)
    (share / "quick-cc").write_text('#!/bin/sh\nexec cc "$@" -O0\n')
    (share / "quick-cc").chmod(0o755)
    options = ["-n", "1", "-c", "4", "-N", "2", "-p", "128", "-t", "600", "-d", share.parent]
    command = [RXE_LAB, *options, "tests/lab/numa-guest", WEIR]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    (share.parent / "pmem0.img").unlink(missing_ok=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return share


def cpus_of(records: Path, run: str, thread: str) -> list[str]:
    text = (records / f"{run}.threads").read_text()
    found = re.findall(r"Name:\t(\S+).*?Cpus_allowed_list:\t(\S+)", text, re.S)
    return sorted(cpus for name, cpus in found if name == thread)


def pages_of(records: Path, run: str, wanted: str) -> Counter[int]:
    """By NUMA node, in the mappings whose line matches."""
    pages: Counter[int] = Counter()
    for line in (records / f"{run}.memory").read_text().splitlines():
        if re.search(wanted, line):
            pages.update({int(n): int(count) for n, count in re.findall(r" N(\d)=(\d+)", line)})
    return pages


@pytest.mark.parametrize("run", ["alone", "verbs", "tcp"])
def test_rings_are_on_the_nodes_of_their_readers(records: Path, run: str) -> None:
    assert cpus_of(records, run, "weir-worker") == ["0", "1", "2", "3"]
    for node in 0, 1:
        assert list(pages_of(records, run, f"prefer:{node} ")) == [node]


def test_locked_rings_are_placed_too(records: Path) -> None:
    """Registering touches every page of the rings from the other node, so they must all show."""
    for node in 0, 1:
        rings = 2 * 5 * (64 << 10)  # two readers here, of five senders
        assert pages_of(records, "verbs", f"prefer:{node} ")[node] * 4096 >= rings * 0.95


def test_nodes_have_a_socket_each_and_keep_their_memory_there(records: Path) -> None:
    for node, cpus in enumerate([("0", "1"), ("2", "3")]):
        run = f"node-{node}"
        assert cpus_of(records, run, "weir-worker") == list(cpus)
        assert cpus_of(records, run, "weir") == cpus_of(records, run, "weir-mesh")
        assert cpus_of(records, run, "weir") == ["-".join(cpus)]
        assert list(pages_of(records, run, f"prefer:{node} file=/memfd:weir-rings")) == [node]
        private = pages_of(records, run, "default anon=")
        assert private[node] > 4 * private[1 - node]


def test_the_pages_of_one_node_follow_its_workers(records: Path) -> None:
    private = pages_of(records, "alone", "default anon=")
    assert min(private[0], private[1]) > private.total() / 3


def test_the_mesh_thread_is_near_the_adapter(records: Path) -> None:
    assert cpus_of(records, "verbs", "weir-mesh") == ["2-3"]
    assert cpus_of(records, "verbs", "weir") == ["0-3"]


def test_a_cgroup_confines_and_bounds_the_workers(records: Path) -> None:
    assert cpus_of(records, "cpuset", "weir-worker") == ["1", "2", "3"]
    assert cpus_of(records, "quota", "weir-worker") == ["1-3", "1-3"]
