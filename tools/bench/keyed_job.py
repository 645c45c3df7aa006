"""Runs keyed_sums/job.sql, the job with large state, on Weir."""
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import markers
from engines import Report, Setting, Snapshots
from markers import MARKER_EVERY, Point
from process import BenchError
from watch import PATIENCE_SECONDS, Watch, watched

FOLDER = Path(__file__).resolve().parent / "keyed_sums"
# A little less than a key takes, so that the state is no smaller than was asked for.
KEY_BYTES = 408
# Workers run side by side, so a marker can come before this many earlier rows are done.
DISORDER_ROWS = 2**16


@dataclass(frozen=True)
class KeyedJob:
    keys: int
    updated: int  # updates fall on this many of the newest keys

    @staticmethod
    def of_size(state_bytes: int, updated_share: float = 1) -> "KeyedJob":
        keys = -(-state_bytes // (KEY_BYTES * MARKER_EVERY)) * MARKER_EVERY  # the last is a marker
        return KeyedJob(keys, round(keys * updated_share))

    def variables(self) -> dict[str, int]:
        first = self.keys - self.updated
        return {"keys": self.keys, "first_updated": first, "last_updated": self.keys - 1}


class Run:
    """A running job. What it prints is kept, and checked afterwards, so as not to slow it."""

    def __init__(self, setting: Setting, job: KeyedJob, watch: Watch) -> None:
        self.setting, self.job, self.watch = setting, job, watch
        self.lines: list[bytes] = []
        self.points: list[Point] = []

    def next_point(self) -> Point:
        while True:
            seconds, lines = self.watch.read()
            self.lines += lines
            for line in reversed(lines):
                if newest := markers.parse([line]):
                    self.points.append(Point(seconds, newest[0].last_id + 1))
                    return self.points[-1]

    def go_on_for(self, seconds: float) -> Point:
        end = self.watch.seconds() + seconds
        while (point := self.next_point()).seconds < end:
            pass
        return point

    def go_on_until_told(self, words: str) -> None:
        while self.next_point().seconds < PATIENCE_SECONDS:
            if self.watch.has_said(words):
                return
        raise BenchError(f"Weir did not say '{words}' in {PATIENCE_SECONDS} s")

    def fill(self) -> None:
        while self.next_point().rows < self.job.keys + DISORDER_ROWS:
            pass

    def stop(self) -> Report:
        self.watch.stop()
        report = self.setting.weir_report()
        if report["status"] != "stopped":
            raise BenchError(f"Weir's report says {report['status']}, not stopped")
        return report

    def require_right(self) -> None:
        """Not for a fill by several workers, where an update may overtake its key's first row."""
        markers.require_right("Weir", markers.parse(self.lines), self.job.keys)

    def stop_resumed(self) -> Report:
        """Stops a run that should have begun with all the keys, and checks it."""
        report = self.stop()
        if report["restored_snapshot"] is None or self.points[0].rows <= self.job.keys:
            raise BenchError("Weir did not resume from a snapshot with all the keys")
        self.require_right()
        return report


@contextmanager
def started(
    setting: Setting, job: KeyedJob, workers: int, snapshots: Snapshots | None, warm_up: float = 0
) -> Iterator[Run]:
    """The job gets SIGKILL if it is still running at the end of the block."""
    command = setting.weir_run(FOLDER / "job.sql", workers, snapshots)
    for name, value in job.variables().items():
        command += ["-D", f"{name}={value}"]
    knobs = {"WEIR_WARM_UP": f"{warm_up:f}s"} if warm_up else {}
    with watched(command, {**setting.weir_environment(), **knobs}) as watch:
        yield Run(setting, job, watch)
