"""Where state folders go: on tmpfs, which the targets are for, and on the scratch folder's disk."""
import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from markdown import byte_size, target_table
from options import duration, list_of, positive
from process import BenchError


@dataclass(frozen=True)
class Place:
    title: str
    parent: Path
    runs: int
    stand_in: bool  # for persistent memory

    @contextmanager
    def folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="weir-bench-", dir=self.parent) as name:
            yield Path(name)

    def require_room(self, state_bytes: int) -> None:
        needed = 3 * state_bytes  # two kept snapshots, and one being written
        if shutil.disk_usage(self.parent).free < needed:
            raise BenchError(
                f"{byte_size(state_bytes)} of state need {byte_size(needed)} free in {self.parent}"
            )


def add_options(parser: argparse.ArgumentParser, runs: int) -> None:
    add = parser.add_argument
    both = ["tmpfs", "disk"]
    add("--file-systems", type=list_of(both), default=both, help="for state (tmpfs,disk)")
    add("--tmpfs", type=Path, default="/dev/shm", help="a folder on tmpfs (%(default)s)")
    add("--runs", type=positive, default=runs, help="timed runs on tmpfs (%(default)s)")
    add("--disk-runs", type=positive, default=1, help="timed runs on the disk (%(default)s)")
    add("--snapshot-every", type=duration, default=1.0, help="in seconds (1)")


def file_system(folder: Path) -> str:
    return subprocess.check_output(["df", "--output=fstype", "--", folder], text=True).split()[-1]


def chosen(options: argparse.Namespace, scratch: Path) -> list[Place]:
    places = []
    if "tmpfs" in options.file_systems:
        if not options.tmpfs.is_dir() or file_system(options.tmpfs) != "tmpfs":
            raise BenchError(f"{options.tmpfs} is not a folder on tmpfs; see --tmpfs")
        places.append(Place("tmpfs (stand-in)", options.tmpfs.resolve(), options.runs, True))
    if "disk" in options.file_systems:
        places.append(Place(file_system(scratch), scratch, options.disk_runs, False))
    return places


def targets(rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return "The targets are skipped: tmpfs is not among --file-systems."
    return (
        f"{target_table(rows)}\n\nThe targets are for tmpfs. It stands in for persistent memory, "
        "and gives no figure for that hardware."
    )


def drop_from_cache(state: Path) -> None:
    """Makes the next reads of a state folder's page files go to the disk."""
    paths = list(state.glob("node-*/pages-*"))
    if not paths:
        raise BenchError(f"there are no page files in {state} to drop from the page cache")
    for path in paths:
        with path.open("rb") as file:
            os.fdatasync(file)  # a killed job leaves dirty pages, which would stay
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
