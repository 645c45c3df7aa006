"""The speed suite's experiments. The output of every run is checked, timed or not."""
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from answers import Answer, read_answer, require_same
from engines import ENGINES, Setting
from process import BenchError, Measurement, progress
from workloads import Input, Shape, Workload, generated

GROWTH = 10
MANY_FILES = 1000


@dataclass(frozen=True)
class Race:
    shape: Shape
    input_bytes: int
    output_rows: int
    first: dict[str, Measurement]  # per engine: the untimed run, in which Weir compiles
    timed: dict[str, list[Measurement]]


def run_once(setting: Setting, engine: str, data: Input) -> tuple[Measurement, Answer]:
    folder = setting.scratch / "run"
    (folder / "out").mkdir(parents=True)
    try:
        return ENGINES[engine].run(setting, data, folder), read_answer(folder / "out")
    finally:
        shutil.rmtree(folder)


def reference_answer(setting: Setting, data: Input) -> Answer:
    answer = run_once(setting, "loop", data)[1]
    if not answer:
        raise BenchError("the query gives no rows to compare; raise --rows")
    return answer


def run_checked(setting: Setting, engine: str, data: Input, want: Answer) -> Measurement:
    measurement, got = run_once(setting, engine, data)
    require_same(ENGINES[engine].title, got, want)
    progress(f"  {engine}: {measurement.seconds:.3f} s, {measurement.peak_mb:.1f} MB")
    return measurement


def race(setting: Setting, workload: Workload, rows: int, engines: list[str], runs: int) -> Race:
    # One file per core, because Flink does not split a CSV file among its readers.
    shape = Shape(rows, setting.cores, "interleaved")
    progress(f"{workload.title}: {shape}")
    with generated(workload, shape, setting.build, setting.scratch) as data:
        os.sync()  # or writing the input back would disturb the first runs
        want = reference_answer(setting, data)
        progress("checking that the outputs agree; a peer's first run installs it")
        first = {engine: run_checked(setting, engine, data, want) for engine in engines}
        timed: dict[str, list[Measurement]] = {engine: [] for engine in engines}
        # Engines take turns, so that a slow spell of the machine falls on all of them.
        for number in range(1, runs + 1):
            progress(f"round {number} of {runs}")
            for engine in engines:
                timed[engine].append(run_checked(setting, engine, data, want))
        size = sum(file.stat().st_size for file in data.files())
        return Race(shape, size, want.total(), first, timed)


def peak_mb(runs: Sequence[Measurement]) -> float:
    return max(run.peak_mb for run in runs)


def peaks_on_more_input(setting: Setting, workload: Workload, rows: int) -> dict[Shape, float]:
    """Weir's peak memory. It follows a race, so the compiler does not run and is not counted."""
    peaks = {}
    for shape in (
        Shape(rows * GROWTH, 1, "consecutive"),
        Shape(rows * GROWTH, MANY_FILES, "consecutive"),
        Shape(rows * GROWTH, MANY_FILES, "interleaved"),
    ):
        progress(f"memory on {shape}")
        with generated(workload, shape, setting.build, setting.scratch) as data:
            want = reference_answer(setting, data)
            peaks[shape] = run_checked(setting, "weir", data, want).peak_mb
    return peaks
