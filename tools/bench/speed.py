"""Time Weir beside Flink, DuckDB and a hand-written loop."""
import argparse

import report
import trials
from engines import ENGINES, Setting
from options import list_of, positive
from workloads import WORKLOADS, Workload


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rows", type=positive, default=10_000_000, help="rows of input (%(default)s)")
    add("--runs", type=positive, default=5, help="timed runs per engine (%(default)s)")
    add("--engines", type=list_of(ENGINES), default=",".join(ENGINES), help="a list (%(default)s)")
    add("--no-memory-check", action="store_true", help="leave out the runs on ten times the input")


def bench(setting: Setting, workload: Workload, options: argparse.Namespace) -> str:
    race = trials.race(setting, workload, options.rows, options.engines, options.runs)
    parts = [f"### {workload.title}", report.speeds(race, options.runs)]
    if "weir" not in options.engines:
        parts.append("The targets and the memory check are skipped: weir is not among --engines.")
    elif options.no_memory_check:
        parts += [report.targets(workload, race), "The memory check is skipped, as asked."]
    else:
        peaks = trials.peaks_on_more_input(setting, workload, options.rows)
        parts += [report.targets(workload, race), report.memory(race, peaks)]
    return "\n\n".join(parts)


def run(setting: Setting, options: argparse.Namespace) -> str:
    return "\n\n".join(bench(setting, workload, options) for workload in WORKLOADS)
