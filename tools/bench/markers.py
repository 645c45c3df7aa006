"""Reads and checks the rows that keyed_sums/job.sql prints, and gets rates from their times."""
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from process import BenchError

MARKER_EVERY = 1024
FULL_SPEED = 0.9  # of the warm rate

# Flink puts the number of a subtask first.
MARKER = re.compile(rb"(?:\d+> )?\+[IU]\[(\d+), (\d+), (\d+), (\d+), (\d+), (\d+)\]")


@dataclass(frozen=True)
class Marker:
    key: int
    first_id: int
    last_id: int
    count: int
    total: int  # of the ids
    other_totals: int  # of id + 1, id + 2 and so on, up to id + 11

    def is_right(self, keys: int) -> bool:
        """Whether this is a key's row from the fill, with updates on top if they have begun."""
        between = self.count - 2  # the updates before the last, whose ids are not known
        if self.last_id < keys:
            right = self.count == 1 and self.total == self.last_id == self.key
        else:
            rest = self.total - self.key - self.last_id
            right = between >= 0 and between * keys <= rest <= between * (self.last_id - 1)
        others = 11 * self.total + sum(range(1, 12)) * self.count
        return right and self.first_id == self.key and self.other_totals == others


@dataclass(frozen=True)
class Point:
    """How far the job had got, and when."""

    seconds: float
    rows: int


def parse(lines: Sequence[bytes]) -> list[Marker]:
    matches = map(MARKER.fullmatch, lines)
    return [Marker(*map(int, match.groups())) for match in matches if match]


def require_right(engine: str, markers: Sequence[Marker], keys: int) -> None:
    for marker in markers:
        if not marker.is_right(keys):
            raise BenchError(f"{engine} printed a wrong row, with {keys:,} keys: {marker}")


def rate(start: Point, end: Point) -> float:
    return (end.rows - start.rows) / (end.seconds - start.seconds)


def seconds_to_full_speed(points: Sequence[Point], warm_rate: float, span: float) -> float:
    """The first moment from which the mean rate is full over any time from one to three `span`s.

    Means from one moment, because even a warm job is slower at some points of a snapshot; and no
    longer ones, because a shared machine has slow spells. Infinite if there is no such moment.
    """
    for start in points:
        later = [end for end in points if span <= end.seconds - start.seconds <= 3 * span]
        if later and all(rate(start, end) >= FULL_SPEED * warm_rate for end in later):
            return start.seconds
    return math.inf
