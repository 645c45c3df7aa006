"""The cluster suite's shuffle of raw rows between two nodes, beside memcpy. See shuffle.c."""
import argparse
import subprocess
from dataclasses import dataclass
from statistics import median

from engines import Setting
from markdown import Section, byte_size, table, verdict, with_spread
from options import MIB
from process import BenchError, progress

TARGET_SHARE = 0.5
NODES = 2
PASSES = 16
JOB_RING = MIB // 4  # what a job of two workers takes, so that its rings stay in cache
BULK_RING = 4 * MIB


@dataclass(frozen=True)
class Rates:
    """Bytes a second, of both nodes together."""

    memcpy: float
    shuffle: float

    def share(self) -> float:
        return self.shuffle / self.memcpy


def run_once(setting: Setting, size: int, ring: int) -> Rates:
    program = setting.build / "tools/bench/shuffle"
    command = [str(word) for word in (program, size, PASSES, ring)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BenchError(f"status {done.returncode} from {program}\n{done.stderr}")
    rates = Rates(*(NODES * size * PASSES / float(seconds) for seconds in done.stdout.split()))
    progress(f"shuffle with rings of {ring >> 10} KiB: {rates.share():.0%} of memcpy")
    return rates


def row(ring: int, runs: list[Rates]) -> list[str]:
    return [
        f"{ring >> 10:,} KiB",
        with_spread((run.memcpy / 1e9 for run in runs), ".1f"),
        with_spread((run.shuffle / 1e9 for run in runs), ".1f"),
        with_spread((run.share() for run in runs), ".0%"),
    ]


def measure(setting: Setting, options: argparse.Namespace) -> Section:
    rates: dict[int, list[Rates]] = {JOB_RING: [], BULK_RING: []}
    for _ in range(options.runs):
        for ring, runs in rates.items():
            runs.append(run_once(setting, options.shuffle_size, ring))
    shares = [run.share() for run in rates[BULK_RING]]
    text = (
        f"Each of two nodes sends the other {byte_size(options.shuffle_size)} of 64-byte rows, "
        f"{PASSES} times. Every run's sums were right."
    )
    header = ["Rings", "memcpy, GB/s", "Shuffle, GB/s", "Share"]
    target = [
        f"A shuffle through rings of {BULK_RING // MIB} MiB reaches half of memcpy",
        with_spread(shares, ".0%"),
        verdict(median(shares) >= TARGET_SHARE),
    ]
    return Section([text, table(header, (row(*arm) for arm in rates.items()))], [target])
