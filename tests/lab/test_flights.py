"""Exactly once over RDMA and persistent memory, while whole machines crash."""
import csv
import json
import shlex
from importlib.machinery import SourceFileLoader
from types import ModuleType

import pytest
from guests import ROOT, WEIR, Command, Guest, Lab

pytestmark = pytest.mark.lab

# The demo computes this job's answer without Weir.
demo = ModuleType("demo")
demo.__file__ = str(ROOT / "tools/demo")
SourceFileLoader("demo", demo.__file__).exec_module(demo)

# Slow enough that the stream is far from its end when a crash has been decided on.
ROWS_PER_SECOND = 200

# Output goes to each guest's own ext4, where a crash loses a file name that was not synced.
OUT = "/pmem/out"


def node_name(guest: Guest) -> str:
    """Names decide where keys go. With these, each node has some of the job's three airports."""
    return f"lab{guest.index}"


def write_cluster_file(lab: Lab) -> None:
    nodes = [f"node {node_name(guest)} {guest.address}:7500" for guest in lab.guests]
    (lab.share / "cluster").write_text("\n".join([*nodes, "heartbeat-timeout 5s", ""]))


def start_node(guest: Guest, environment: str = "") -> Command:
    return guest.start(
        f"WEIR_SECRET='a secret for the lab' XDG_CACHE_HOME=/tmp/lab-cache {environment} "
        f"{shlex.quote(str(WEIR))} run {demo.JOB} -D out={OUT} --transport verbs "
        f'--cluster "$SHARE/cluster" --node {node_name(guest)} --workers 2 '
        f"--state /pmem/state --snapshot-every 300ms --rate {ROWS_PER_SECOND} "
        f'--report "$SHARE/report{guest.index}"'
    )


def committed_lines(guest: Guest) -> list[str]:
    return guest.run(f"shopt -s nullglob; cat {OUT}/part-* </dev/null").splitlines()


def all_committed_lines(lab: Lab) -> list[str]:
    return [line for guest in lab.guests for line in committed_lines(guest)]


def await_output(lab: Lab, nodes: list[Command], rows: int) -> None:
    lab.wait_until(lambda: len(all_committed_lines(lab)) >= rows, f"{rows} rows", running=nodes)


def test_each_guest_crashes_and_no_row_is_lost_or_doubled(lab: Lab) -> None:
    want = demo.expected_rows()
    write_cluster_file(lab)
    for guest in lab.guests:
        assert "dax" in guest.run("grep ' /pmem ' /proc/mounts")
    nodes = [start_node(guest) for guest in lab.guests]

    committed = 0
    for victim in reversed(lab.guests):
        await_output(lab, nodes, committed + len(want) // 6)
        victim.crash()
        committed = len(all_committed_lines(lab))
        assert committed < len(want), "the crash came after the end of the stream"
        assert "is whole" in victim.run(f"{shlex.quote(str(WEIR))} state verify /pmem/state")
        survivor = nodes[1 - victim.index]
        lost = f"lost node {node_name(victim)}"
        lab.wait_until(lambda: lost in survivor.output, f"'{lost}'", running=[survivor])
        # The crash took the compiler's cache with it, and a restart needs no compiler.
        nodes[victim.index] = start_node(victim, "PATH=/nowhere")

    assert [node.wait() for node in nodes] == [0, 0]
    got = map(demo.parse_row, csv.reader(all_committed_lines(lab)))
    demo.check_answer(want, sorted(got, key=lambda row: (row.hour, row.origin)))
    assert all(committed_lines(guest) for guest in lab.guests), "one node did all the work"

    report = json.loads((lab.share / "report0").read_text())
    assert report["transport"] == "verbs" and report["net_bytes"] > 0
    assert report["restored_snapshot"] is not None
