"""Time Weir beside Flink, DuckDB and a hand-written loop, and print the results as Markdown."""
import argparse
import os
import sys
import tempfile
from pathlib import Path

import report
import trials
from engines import ENGINES, Setting
from process import BenchError
from workloads import WORKLOADS, Workload

ROOT = Path(__file__).resolve().parents[2]


def positive(text: str) -> int:
    if not text.replace("_", "").isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return int(text)


def engine_list(text: str) -> list[str]:
    names = text.split(",")
    if unknown := [name for name in names if name not in ENGINES]:
        raise argparse.ArgumentTypeError(f"'{unknown[0]}' is not one of {', '.join(ENGINES)}")
    return [name for name in ENGINES if name in names]


def parse_options(build: Path, cores: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/dev bench", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--rows", type=positive, default=10_000_000, help="rows of input (%(default)s)")
    add("--runs", type=positive, default=5, help="timed runs per engine (%(default)s)")
    add("--engines", type=engine_list, default=",".join(ENGINES), help="a list (%(default)s)")
    add("--cores", type=positive, default=cores, help="cores for each engine (%(default)s)")
    add("--scratch", type=Path, default=build, help="where data goes meanwhile (the build folder)")
    add("--no-memory-check", action="store_true", help="leave out the runs on ten times the input")
    options = parser.parse_args()
    if options.cores > cores:
        parser.error(f"there are only {cores} cores")
    return options


def show(markdown: str) -> None:
    print(markdown, end="\n\n", flush=True)


def bench(setting: Setting, workload: Workload, options: argparse.Namespace) -> None:
    race = trials.race(setting, workload, options.rows, options.engines, options.runs)
    parts = [f"### {workload.title}", report.speeds(race, options.runs)]
    if "weir" not in options.engines:
        parts.append("The targets and the memory check are skipped: weir is not among --engines.")
    elif options.no_memory_check:
        parts += [report.targets(workload, race), "The memory check is skipped, as asked."]
    else:
        peaks = trials.peaks_on_more_input(setting, workload, options.rows)
        parts += [report.targets(workload, race), report.memory(race, peaks)]
    show("\n\n".join(parts))


def main() -> int:
    build = Path(os.environ.get("WEIR_BUILD", ROOT / "build")).resolve()
    weir = Path(os.environ.get("WEIR", build / "weir")).resolve()
    cores = sorted(os.sched_getaffinity(0))
    options = parse_options(build, len(cores))
    os.sched_setaffinity(0, cores[: options.cores])  # every engine inherits this
    try:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=options.scratch) as scratch:
            setting = Setting(weir, build, Path(scratch).resolve(), options.cores)
            for workload in WORKLOADS:
                bench(setting, workload, options)
            show(report.machine(setting))
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
