"""What is measured. A workload is a folder with generate.c, loop.c, job.sql and duckdb.sql."""
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from process import BenchError, run

SEED = 1


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    row_bytes: int  # at most, on average
    speedups: Mapping[str, float]  # how many times as fast as each peer Weir should be
    memory_mb: float  # what Weir should stay under

    def file(self, name: str) -> Path:
        return Path(__file__).resolve().parent / self.name / name

    def program(self, build: Path, name: str) -> Path:
        return build / "tools" / "bench" / f"{self.name}-{name}"


AD_CAMPAIGNS = Workload(
    name="ad_campaigns",
    title="Ad campaigns from CSV",
    row_bytes=72,
    speedups={"flink": 15, "duckdb": 2.5},
    memory_mb=100,
)
WORKLOADS = [AD_CAMPAIGNS]


@dataclass(frozen=True)
class Shape:
    """How many rows there are, and how time runs through their files."""

    rows: int
    files: int
    layout: Literal["consecutive", "interleaved"]

    def __str__(self) -> str:
        files = f"{self.files:,} {self.layout} files" if self.files > 1 else "one file"
        return f"{self.rows:,} rows in {files}"


@dataclass(frozen=True)
class Input:
    workload: Workload
    shape: Shape
    folder: Path

    def files(self) -> list[Path]:
        return sorted(self.folder.iterdir())


@contextmanager
def generated(workload: Workload, shape: Shape, build: Path, scratch: Path) -> Iterator[Input]:
    """Input that lasts as long as the block, so that only one is on disk at a time."""
    needed = shape.rows * workload.row_bytes
    if shutil.disk_usage(scratch).free < needed:
        raise BenchError(f"{shape} need {needed / 1e9:.1f} GB in {scratch}; see --scratch, --rows")
    folder = scratch / "input"
    folder.mkdir()
    try:
        program = workload.program(build, "generate")
        run([program, folder, str(shape.rows), str(shape.files), shape.layout, str(SEED)])
        yield Input(workload, shape, folder)
    finally:
        shutil.rmtree(folder)
