"""What the two overhead suites share: runs with and without snapshots, in turn, and their table."""
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from engines import Report, Snapshots
from markdown import byte_size, table, verdict, with_spread
from places import Place
from process import progress


@dataclass(frozen=True)
class Sample:
    rows: int
    seconds: float
    cpu_seconds: float
    peak_bytes: float
    report: Report

    def rate(self) -> float:
        return self.rows / self.seconds


Samples = dict[Place | None, list[Sample]]  # None: without snapshots


def title(place: Place | None) -> str:
    return place.title if place else "None"


def take_turns(
    places: Sequence[Place], every: float, run: Callable[[Snapshots | None], Sample]
) -> Samples:
    """Every other round goes backwards, so that a drift of the machine favours no arm."""
    samples: Samples = {place: [] for place in (None, *places)}
    for number in range(max(place.runs for place in places)):
        arms = [None, *(place for place in places if number < place.runs)]
        for place in reversed(arms) if number % 2 else arms:
            if place:
                with place.folder() as state:
                    sample = run(Snapshots(state, every))
            else:
                sample = run(None)
            progress(f"round {number + 1}, {title(place)}: {sample.rate() / 1e6:.2f} M rows/s")
            samples[place].append(sample)
    return samples


def bytes_written(report: Report) -> float:
    """By the mean snapshot."""
    return int(report["snapshot_bytes"]) / int(report["snapshots"])


def share_written(report: Report) -> float:
    return bytes_written(report) / int(report["state_bytes"])


def costs(samples: Samples, place: Place) -> list[float]:
    """The share of throughput that was lost, in each round."""
    return [1 - on.rate() / off.rate() for on, off in zip(samples[place], samples[None])]


def cost_target(samples: Samples, place: Place, limit: float) -> list[str]:
    each = costs(samples, place)
    name = f"Snapshots cost at most {limit:.0%}"
    return [name, with_spread(each, ".1%"), verdict(median(each) <= limit)]


def cost_row(samples: Samples, place: Place | None) -> list[str]:
    runs = samples[place]
    return [
        title(place),
        str(len(runs)),
        f"{median(run.seconds for run in runs):.1f}",
        with_spread((run.rate() / 1e6 for run in runs), ".2f"),
        with_spread(costs(samples, place), ".1%") if place else "",
        with_spread((run.cpu_seconds / run.rows * 1e9 for run in runs), ".1f"),
        with_spread((run.report["snapshots"] for run in runs), "g") if place else "",
        byte_size(median(bytes_written(run.report) for run in runs)) if place else "",
    ]


def cost_table(samples: Samples) -> str:
    header = ["Snapshots", "Runs", "Seconds", "Million rows/s", "Cost", "CPU ns a row"]
    header += ["Snapshots taken", "Each wrote"]
    return table(header, (cost_row(samples, place) for place in samples))
