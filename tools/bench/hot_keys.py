"""Count what a snapshot writes when updates fall on the newest hundredth of the keys."""
import argparse
from statistics import median

import places
from engines import Report, Setting, Snapshots
from keyed_job import KeyedJob, started
from markdown import byte_size, table, verdict, with_spread
from options import duration, size
from overhead import bytes_written, share_written
from places import Place
from process import progress

HOT_SHARE = 0.01
TARGET_SHARE = 0.03


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--size", type=size, default="1GiB", help="of the state (%(default)s)")
    add("--seconds", type=duration, default=10.0, help="of each run (10)")
    places.add_options(parser, runs=1)


def resumed_runs(
    setting: Setting, job: KeyedJob, place: Place, options: argparse.Namespace
) -> list[Report]:
    """The fill is a run of its own, so that these reports count steady snapshots only."""
    progress(f"{job.keys:,} keys on {place.title}")
    place.require_room(options.size)
    reports = []
    with place.folder() as state:
        snapshots = Snapshots(state, options.snapshot_every)
        with started(setting, job, setting.cores, snapshots) as filling:
            filling.fill()
            filling.stop()
        for _ in range(place.runs):
            with started(setting, job, setting.cores, snapshots) as resumed:
                resumed.go_on_for(options.seconds)
                reports.append(resumed.stop_resumed())
    return reports


def row(place: Place, reports: list[Report]) -> list[str]:
    return [
        place.title,
        byte_size(reports[-1]["state_bytes"]),
        with_spread((report["snapshots"] for report in reports), "g"),
        byte_size(median(map(bytes_written, reports))),
        with_spread(map(share_written, reports), ".2%"),
    ]


def target_row(reports: list[Report]) -> list[str]:
    share = median(map(share_written, reports))
    name = f"A snapshot writes at most {TARGET_SHARE:.0%} of the state"
    return [name, f"{share:.2%}", verdict(share <= TARGET_SHARE)]


def run(setting: Setting, options: argparse.Namespace) -> str:
    job = KeyedJob.of_size(options.size, HOT_SHARE)
    results = {
        place: resumed_runs(setting, job, place, options)
        for place in places.chosen(options, setting.scratch)
    }
    header = ["State on", "State", "Snapshots", "Each wrote", "Share of the state"]
    parts = [
        "### Snapshots of hot keys",
        f"Updates fall on the newest {job.updated:,} of {job.keys:,} keys, for "
        f"{options.seconds:g} s, with a snapshot every {options.snapshot_every:g} s.",
        table(header, (row(place, reports) for place, reports in results.items())),
        places.targets([target_row(results[place]) for place in results if place.stand_in]),
    ]
    return "\n\n".join(parts)
