"""Turns the speed suite's measurements into Markdown."""
from statistics import median

from engines import ENGINES
from markdown import table, target_table, verdict
from trials import Race, peak_mb
from workloads import Shape, Workload

# A peak depends a little on how threads happen to meet, so "no more" allows for this much.
MEMORY_NOISE = 1.1


def median_seconds(race: Race, engine: str) -> float:
    return median(run.seconds for run in race.timed[engine])


def left_out(race: Race, engine: str) -> str:
    if engine == "weir":
        return f"{race.first[engine].setup_seconds:.2f} s of compiling, once"
    seconds = median(run.setup_seconds for run in race.timed[engine])
    return f"{seconds:.1f} s of start-up" if seconds else ""


def engine_row(race: Race, engine: str) -> list[str]:
    seconds = [run.seconds for run in race.timed[engine]]
    return [
        ENGINES[engine].title,
        f"{race.shape.rows / median(seconds) / 1e6:.2f}",
        f"{median(seconds):.3f}",
        f"{min(seconds):.3f} to {max(seconds):.3f}",
        f"{peak_mb(race.timed[engine]):,.1f}",
        left_out(race, engine),
    ]


def speeds(race: Race, runs: int) -> str:
    header = ["Engine", "Million rows/s", "Median, s", "Spread, s", "Peak MB", "Not in the time"]
    return (
        f"{race.shape}, {race.input_bytes / 1e6:,.0f} MB. Timed runs per engine: {runs}. "
        f"Every run gave the hand-written loop's {race.output_rows:,} rows.\n\n"
    ) + table(header, (engine_row(race, engine) for engine in race.timed))


def speedup_row(race: Race, peer: str, target: float) -> list[str]:
    name = f"At least {target:g} times as fast as {ENGINES[peer].title}"
    if peer not in race.timed:
        return [name, "", f"skipped: {peer} is not among --engines"]
    ratio = median_seconds(race, peer) / median_seconds(race, "weir")
    return [name, f"{ratio:.2f} times", verdict(ratio >= target)]


def targets(workload: Workload, race: Race) -> str:
    rows = [speedup_row(race, peer, target) for peer, target in workload.speedups.items()]
    peak = peak_mb(race.timed["weir"])
    limit = workload.memory_mb
    rows.append([f"Under {limit:g} MB", f"{peak:.1f} MB", verdict(peak < limit)])
    return target_table(rows)


def memory(race: Race, peaks: dict[Shape, float]) -> str:
    base = peak_mb(race.timed["weir"])
    rows = [[str(race.shape), f"{base:.1f}", "1.00", ""]]
    for shape, peak in peaks.items():
        ratio = peak / base
        rows.append([str(shape), f"{peak:.1f}", f"{ratio:.2f}", verdict(ratio <= MEMORY_NOISE)])
    return table(["Input", "Weir's peak MB", "Ratio", f"At most {MEMORY_NOISE:.2f}"], rows)
