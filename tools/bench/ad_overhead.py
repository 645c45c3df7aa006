"""Measure what snapshots cost the ad-campaign query."""
import argparse
import math
import os
import shutil
from collections import Counter
from dataclasses import dataclass, replace

import overhead
import places
from answers import Answer, read_answer, require_same
from engines import Setting, Snapshots, measure_weir
from options import duration, positive
from overhead import Sample
from process import progress
from trials import reference_answer
from workloads import AD_CAMPAIGNS, Input, Shape, generated

TARGET_COST = 0.03


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rows", type=positive, default=10_000_000, help="rows to link to (%(default)s)")
    add("--seconds", type=duration, default=30.0, help="of each run, roughly (30)")
    places.add_options(parser, runs=5)


@dataclass(frozen=True)
class LinkedInput:
    """Hard links to the same files make a long run from input that fits the page cache."""

    setting: Setting
    data: Input
    answer: Answer  # for one copy
    copies: int

    def run(self, snapshots: Snapshots | None) -> Sample:
        folder = self.setting.scratch / "run"
        links = replace(self.data, folder=folder / "input")
        links.folder.mkdir(parents=True)
        for file in self.data.files():
            for copy in range(self.copies):
                os.link(file, links.folder / f"{copy}-{file.name}")
        whole, report = measure_weir(self.setting, links, folder, snapshots)
        want = Counter((*key, str(int(views) * self.copies)) for *key, views in self.answer)
        require_same("Weir", read_answer(folder / "out"), want)
        shutil.rmtree(folder)
        rows = self.data.shape.rows * self.copies
        return Sample(rows, whole.seconds, whole.cpu_seconds, whole.peak_mb * 1e6, report)

    def lasting(self, seconds: float) -> "LinkedInput":
        """Runs once, untimed, to find how many copies take that long."""
        return replace(self, copies=math.ceil(self.copies * seconds / self.run(None).seconds))

    def calibrated(self, seconds: float) -> "LinkedInput":
        """In steps, because the first run compiles, and many files are read at another speed."""
        return self.lasting(0.1 * seconds).lasting(0.3 * seconds).lasting(seconds)


def run(setting: Setting, options: argparse.Namespace) -> str:
    chosen = places.chosen(options, setting.scratch)
    shape = Shape(options.rows, setting.cores, "interleaved")
    progress(f"{AD_CAMPAIGNS.title}: {shape}")
    with generated(AD_CAMPAIGNS, shape, setting.build, setting.scratch) as data:
        os.sync()  # or writing the input back would disturb the first runs
        linked = LinkedInput(setting, data, reference_answer(setting, data), 1)
        linked = linked.calibrated(options.seconds)
        samples = overhead.take_turns(chosen, options.snapshot_every, linked.run)
    targets = [overhead.cost_target(samples, p, TARGET_COST) for p in chosen if p.stand_in]
    parts = [
        "### Snapshots of the ad-campaign query",
        f"{shape}, linked {linked.copies:,} times, with a snapshot every "
        f"{options.snapshot_every:g} s. Every run gave the hand-written loop's counts, times "
        f"{linked.copies:,}.",
        overhead.cost_table(samples),
        places.targets(targets),
    ]
    return "\n\n".join(parts)
