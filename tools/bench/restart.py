"""Time a restart after kill -9, with small and large state, beside Flink's."""
import argparse
import math
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import markers
import peers
import places
import restart_flink
from engines import Setting, Snapshots
from keyed_job import KeyedJob, Run, started
from markdown import byte_size, table, verdict, with_spread
from options import duration, list_of, size
from places import Place
from process import progress
from watch import Ended

TARGET_MS = 100
TARGET_RATIO = 2
KILL_AFTER = 1.2  # snapshot intervals, so that a large snapshot is being written
SMALL_WATCH = 0.25  # of the large state's time
SETTLED_GROWTH = 1.01


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    both = ["weir", "flink"]
    add("--small", type=size, default="40MiB", help="the small state (%(default)s)")
    add("--large", type=size, default="4GiB", help="the large state (%(default)s)")
    add(
        "--seconds",
        type=duration,
        default=16.0,
        help="to watch the large state after a restart (16)",
    )
    add("--engines", type=list_of(both), default=both, help="a list (weir,flink)")
    places.add_options(parser, runs=5)


@dataclass(frozen=True)
class Stored:
    """A state folder with all of a job's keys."""

    job: KeyedJob
    snapshots: Snapshots
    state_bytes: int
    warm_rate: float
    seconds: float  # to watch it for


@dataclass
class Arm:
    place: Place
    stored: Stored
    cold: bool  # the page files are dropped from the page cache
    first_row_ms: list[float] = field(default_factory=list)
    first_marker_ms: list[float] = field(default_factory=list)
    prefetch_seconds: list[float] = field(default_factory=list)  # infinite if not reached
    full_speed_seconds: list[float] = field(default_factory=list)  # the same

    def title(self) -> str:
        return self.place.title + (", not cached" if self.cold else "")


def bytes_taken(state: Path) -> int:
    return sum(file.stat().st_blocks * 512 for file in state.glob("*/pages-*"))


def warm_rate(run: Run, state: Path, seconds: float) -> float:
    """While the page files grow, the job is many times slower than it will be."""
    start = run.go_on_for(seconds)
    while True:
        before = bytes_taken(state)
        end = run.go_on_for(seconds)
        if bytes_taken(state) <= before * SETTLED_GROWTH:
            return markers.rate(start, end)
        start = end


def fill(setting: Setting, state_bytes: int, snapshots: Snapshots, seconds: float) -> Stored:
    job = KeyedJob.of_size(state_bytes)
    with started(setting, job, setting.cores, snapshots) as filling:
        filling.fill()
        rate = warm_rate(filling, snapshots.state, seconds)
        return Stored(job, snapshots, filling.stop()["state_bytes"], rate, seconds)


def kill_and_restart(setting: Setting, arm: Arm) -> None:
    job, snapshots = arm.stored.job, arm.stored.snapshots
    with started(setting, job, setting.cores, snapshots) as doomed:
        doomed.go_on_for(KILL_AFTER * snapshots.every)
    if arm.cold:
        places.drop_from_cache(snapshots.state)
    with started(setting, job, setting.cores, snapshots) as restarted:
        restarted.go_on_for(arm.stored.seconds)
        report = restarted.stop_resumed()
    full = markers.seconds_to_full_speed(restarted.points, arm.stored.warm_rate, snapshots.every)
    arm.first_row_ms.append(report["first_row_ms"])
    arm.first_marker_ms.append(restarted.points[0].seconds * 1000)
    arm.prefetch_seconds.append((report["prefetch_ms"] or math.inf) / 1000)
    arm.full_speed_seconds.append(full)
    progress(f"  {job.keys:,} keys on {arm.title()}: {arm.first_marker_ms[-1]:.1f} ms")


def restarts_on(setting: Setting, place: Place, options: argparse.Namespace) -> list[Arm]:
    """The small state's arm comes first, then the large one's."""
    progress(f"filling the state on {place.title}")
    place.require_room(options.small + options.large)
    with place.folder() as folder:
        stored = [
            fill(setting, wanted, Snapshots(folder / name, options.snapshot_every), seconds)
            for name, wanted, seconds in (
                ("small", options.small, options.seconds * SMALL_WATCH),
                ("large", options.large, options.seconds),
            )
        ]
        caches = [False] if place.stand_in else [False, True]
        arms = [Arm(place, one, cold) for cold in caches for one in stored]
        for _ in range(place.runs):
            for arm in arms:
                kill_and_restart(setting, arm)
        return arms


def weir_row(arm: Arm) -> list[str]:
    return [
        arm.title(),
        byte_size(arm.stored.state_bytes),
        f"{arm.stored.job.keys:,}",
        str(arm.place.runs),
        with_spread(arm.first_row_ms, ".1f"),
        with_spread(arm.first_marker_ms, ".1f"),
        *(
            with_spread(seconds, ".2f").replace(str(math.inf), "not reached")
            for seconds in (arm.prefetch_seconds, arm.full_speed_seconds)
        ),
        f"{arm.stored.warm_rate / 1e6:.2f}",
    ]


def target_rows(small: Arm, large: Arm) -> list[list[str]]:
    small_size, large_size = (byte_size(arm.stored.state_bytes) for arm in (small, large))
    large_ms = median(large.first_row_ms)
    name, ratio = f"First row with {large_size} within", large_ms / median(small.first_row_ms)
    return [
        [f"{name} {TARGET_MS} ms", f"{large_ms:.1f} ms", verdict(large_ms <= TARGET_MS)],
        [
            f"{name} {TARGET_RATIO} times that with {small_size}",
            f"{ratio:.2f} times",
            verdict(ratio <= TARGET_RATIO),
        ],
    ]


def weir_tables(setting: Setting, chosen: list[Place], options: argparse.Namespace) -> list[str]:
    # One file system after the other, since both keep the large state in the same memory.
    arms = [arm for place in chosen for arm in restarts_on(setting, place, options)]
    on_tmpfs = [arm for arm in arms if arm.place.stand_in]
    header = ["State on", "State", "Keys", "Runs", "First row, ms", "First marker, ms"]
    later = ["All in memory, s", "Full speed, s", "Warm million rows/s"]
    return [
        f"The large state was watched for {options.seconds:g} s, with a snapshot every "
        f"{options.snapshot_every:g} s. Times are from the start of the process.",
        table([*header, *later], map(weir_row, arms)),
        places.targets(target_rows(*on_tmpfs) if on_tmpfs else []),
    ]


def flink_row(setting: Setting, place: Place, job: KeyedJob) -> list[str]:
    progress(f"Flink with {job.keys:,} keys; its first run installs it")
    row = [place.title, f"{job.keys:,}", f"{restart_flink.heap_mib(job):,} MiB"]
    with place.folder() as state:
        try:
            restore = restart_flink.measure(setting, job, state)
        except Ended as error:
            progress(str(error))
            why = " ".join(str(error).split())[:200].replace("|", "\\|")
            return [*row, "", f"**Flink could not do it:** {why}"]
    return [*row, byte_size(restore.checkpoint_bytes), f"{restore.seconds * 1000:,.0f}"]


def flink_table(setting: Setting, place: Place, options: argparse.Namespace) -> str:
    jobs = (KeyedJob.of_size(wanted) for wanted in (options.small, options.large))
    header = [f"Flink {peers.FLINK_VERSION}, state on", "Keys", "Heap", "Checkpoint"]
    return table([*header, "First marker, ms"], (flink_row(setting, place, job) for job in jobs))


def run(setting: Setting, options: argparse.Namespace) -> str:
    chosen = places.chosen(options, setting.scratch)
    if "flink" in options.engines:
        peers.flink_environment()  # fails now, if it must, and not after Weir's minutes
    parts = ["### Restart after kill -9"]
    if "weir" in options.engines:
        parts += weir_tables(setting, chosen, options)
    if "flink" in options.engines:
        parts.append(flink_table(setting, chosen[0], options))
    return "\n\n".join(parts)
