"""Measure what snapshots cost one worker that updates large state at random."""
import argparse
from functools import partial

import overhead
import places
from engines import Setting, Snapshots
from keyed_job import KeyedJob, started
from markdown import byte_size, table, verdict, with_spread
from options import duration, size
from overhead import Sample, Samples
from places import Place

TARGET_COST = 0.3
TARGET_PAUSE_MS = 10
TARGET_MEMORY = 1.5  # times the state
WARM_UP = 1 / 3  # of the timed seconds: for the fill, and for the page files to reach their size


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--size", type=size, default="1GiB", help="of the state (%(default)s)")
    add("--seconds", type=duration, default=30.0, help="of updating, after the fill (30)")
    places.add_options(parser, runs=3)


def sample(
    setting: Setting, job: KeyedJob, options: argparse.Namespace, snapshots: Snapshots | None
) -> Sample:
    warm_up = options.seconds * WARM_UP
    with started(setting, job, 1, snapshots, warm_up) as run:
        run.fill()
        start = run.go_on_for(max(options.snapshot_every, warm_up - run.watch.seconds()))
        cpu_at_start = run.watch.cpu_seconds()
        end = run.go_on_for(options.seconds)
        cpu_seconds, peak = run.watch.cpu_seconds() - cpu_at_start, run.watch.peak_bytes()
        report = run.stop()
    run.require_right()
    return Sample(end.rows - start.rows, end.seconds - start.seconds, cpu_seconds, peak, report)


def longest_pause_ms(runs: list[Sample]) -> float:
    return max(float(run.report["longest_pause_ms"]) for run in runs)


def memory_ratio(runs: list[Sample]) -> float:
    return max(run.peak_bytes / int(run.report["state_bytes"]) for run in runs)


def detail_row(place: Place | None, runs: list[Sample]) -> list[str]:
    shares = (overhead.share_written(run.report) for run in runs)
    return [
        overhead.title(place),
        byte_size(runs[-1].report["state_bytes"]) if place else "",
        with_spread(shares, ".0%") if place else "",
        with_spread((run.report["longest_pause_ms"] for run in runs), ".1f"),
        byte_size(max(run.peak_bytes for run in runs)),
        f"{memory_ratio(runs):.2f}" if place else "",
    ]


def details(samples: Samples) -> str:
    header = ["Snapshots", "State", "Share that each wrote", "Longest pause, ms", "Peak memory"]
    return table([*header, "Times the state"], (detail_row(*arm) for arm in samples.items()))


def target_rows(samples: Samples, place: Place) -> list[list[str]]:
    pause, memory = longest_pause_ms(samples[place]), memory_ratio(samples[place])
    return [
        overhead.cost_target(samples, place, TARGET_COST),
        [
            f"No pause over {TARGET_PAUSE_MS} ms",
            f"{pause:.1f} ms; {longest_pause_ms(samples[None]):.1f} ms without snapshots",
            verdict(pause <= TARGET_PAUSE_MS),
        ],
        [
            f"Memory at most {TARGET_MEMORY:g} times the state",
            f"{memory:.2f} times",
            verdict(memory <= TARGET_MEMORY),
        ],
    ]


def run(setting: Setting, options: argparse.Namespace) -> str:
    job = KeyedJob.of_size(options.size)
    chosen = places.chosen(options, setting.scratch)
    for place in chosen:
        place.require_room(options.size)
    run_once = partial(sample, setting, job, options)
    samples = overhead.take_turns(chosen, options.snapshot_every, run_once)
    parts = [
        "### Snapshots under uniform random updates",
        f"{job.keys:,} keys and one worker, with a snapshot every {options.snapshot_every:g} s. "
        "Snapshots and memory are of the whole run, with its warm-up.",
        overhead.cost_table(samples),
        details(samples),
        places.targets([row for p in chosen if p.stand_in for row in target_rows(samples, p)]),
    ]
    return "\n\n".join(parts)
