"""The cluster suite's runs with large state: what a replica costs, and the loss of a disk."""
import argparse
import shutil
from dataclasses import dataclass, field

import markers
import places
from engines import Report, Setting, Snapshots
from keyed_job import KeyedJob, started
from markdown import Section, byte_size, table, with_spread
from places import Place
from process import BenchError, progress

NODES = 2
LOST_FOLDER = "node-1"  # not that of the node that reads and prints
REBUILT = "the lost copies are rebuilt"


@dataclass(frozen=True)
class Steady:
    """A run at full speed. The report is of all of it, with the fill."""

    rate: float
    report: Report


@dataclass
class Arm:
    place: Place
    steady: dict[int, list[Steady]] = field(default_factory=lambda: {0: [], 1: []})  # by replicas
    first_marker_ms: list[float] = field(default_factory=list)
    losses: list[Report] = field(default_factory=list)


def run_steadily(setting: Setting, job: KeyedJob, snapshots: Snapshots, seconds: float) -> Steady:
    with started(setting, job, 1, snapshots) as run:
        run.fill()
        # Until the page files have grown to their full size, the job is slower than it will be.
        rate = markers.rate(run.go_on_for(3 * snapshots.every), run.go_on_for(seconds))
        report = run.stop()
    run.require_right()
    return Steady(rate, report)


def lose_disk(setting: Setting, job: KeyedJob, snapshots: Snapshots, arm: Arm) -> None:
    shutil.rmtree(snapshots.state / LOST_FOLDER)
    with started(setting, job, 1, snapshots) as run:
        run.go_on_until_told(REBUILT)
        report = run.stop_resumed()
    if report["degraded"] or report["rebuilt_ms"] is None:
        raise BenchError("Weir's report does not say that the lost copies were rebuilt")
    arm.first_marker_ms.append(run.points[0].seconds * 1000)
    arm.losses.append(report)


def run_round(
    setting: Setting, job: KeyedJob, arm: Arm, order: list[int], options: argparse.Namespace
) -> None:
    for replicas in order:
        nodes = setting.on_nodes(NODES, "--replicas", str(replicas))
        with arm.place.folder() as state:
            snapshots = Snapshots(state, options.snapshot_every)
            steady = run_steadily(nodes, job, snapshots, options.seconds)
            progress(
                f"  --replicas {replicas}, {arm.place.title}: {steady.rate / 1e6:.2f} M rows/s"
            )
            arm.steady[replicas].append(steady)
            if replicas:
                lose_disk(nodes, job, snapshots, arm)


def cost_row(arm: Arm, replicas: int) -> list[str]:
    runs = arm.steady[replicas]
    costs = (1 - run.rate / alone.rate for run, alone in zip(runs, arm.steady[0]))
    return [
        arm.place.title,
        str(replicas),
        str(len(runs)),
        with_spread((run.rate / 1e6 for run in runs), ".2f"),
        with_spread(costs, ".1%") if replicas else "",
        with_spread((run.report["snapshots"] / run.report["seconds"] for run in runs), ".2f"),
    ]


def loss_row(arm: Arm) -> list[str]:
    return [
        arm.place.title,
        byte_size(arm.losses[-1]["state_bytes"]),
        with_spread((report["first_row_ms"] for report in arm.losses), ".0f"),
        with_spread(arm.first_marker_ms, ".0f"),
        with_spread((report["rebuilt_ms"] / 1000 for report in arm.losses), ".2f"),
    ]


def measure(setting: Setting, options: argparse.Namespace) -> Section:
    job = KeyedJob.of_size(options.size)
    arms = [Arm(place) for place in places.chosen(options, setting.scratch)]
    for arm in arms:
        arm.place.require_room(NODES * options.size)
        for number in range(arm.place.runs):
            run_round(setting, job, arm, [1, 0] if number % 2 else [0, 1], options)
    text = (
        f"Replicas: {job.keys:,} keys under uniform random updates on {NODES} nodes of one worker, "
        f"with a snapshot every {options.snapshot_every:g} s. Then one node's folder is removed."
    )
    costs = ["State on", "Replicas", "Runs", "Million rows/s", "Cost", "Snapshots a second"]
    losses = ["Lost disk, on", "State", "First row, ms", "First marker, ms", "Full copies, s"]
    cost_table = table(costs, (cost_row(arm, count) for arm in arms for count in arm.steady))
    return Section([text, cost_table, table(losses, map(loss_row, arms))], [])
