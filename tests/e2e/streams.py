"""Seeded input for windowed jobs, and the answer to it by the rules in docs/sql.md."""
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

KEYS = [None, "a", "b", "seven77", "eight888", "a,b", 'say "hi"', "two\nlines", "é" * 40]


def timestamp(ms):
    return (datetime(1970, 1, 1) + timedelta(milliseconds=ms)).isoformat(" ", "milliseconds")


def csv_field(value):
    text = "" if value is None else str(value)
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\n') else text


@dataclass
class Stream:
    """Files of (time, key, value) rows, out of order, around the start of 1970."""

    files: list
    delay: int

    @classmethod
    def make(cls, seed, rows, keys=KEYS):
        rng = random.Random(seed)
        files = []
        for _ in range(rng.choice([1, 2, 7])):
            now, file = rng.randrange(-20_000, 5_000), []
            for _ in range(rng.randrange(rows // 2, rows)):
                now += rng.randrange(40)
                lag = rng.randrange(9_000) if rng.random() < 0.1 else rng.randrange(300)
                value = None if rng.random() < 0.1 else rng.randrange(-1000, 1000)
                file.append((now - lag, rng.choice(keys), value))
            files.append(file)
        return cls(files, rng.choice([0, 1, 2]) * 1000)

    def table(self, weir):
        """Writes the files, and returns the statement that declares them as `events`."""
        for number, file in enumerate(self.files):
            lines = [f"{timestamp(t)},{csv_field(k)},{csv_field(v)}\n" for t, k, v in file]
            weir.write(f"in/{number}.csv", "t,k,v\n" * (number % 2) + "".join(lines))
        return f"""
            CREATE TABLE events (t TIMESTAMP(3), k STRING, v INT,
              WATERMARK FOR t AS t - INTERVAL '{self.delay // 1000}' SECOND)
            WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv',
                  'csv.null-literal' = '');"""

    def rows(self):
        """Each row, with the watermark that it is judged against."""
        for file in self.files:
            watermark = float("-inf")
            for t, k, v in file:
                yield t, k, v, watermark
                watermark = max(watermark, t - self.delay)


@dataclass
class Window:
    """In seconds."""

    size: int
    slide: int
    offset: int = 0

    def sql(self, table="events", time="t"):
        lengths = [self.slide] * (self.slide != self.size) + [self.size, self.offset]
        intervals = ", ".join(f"INTERVAL '{length}' SECOND" for length in lengths)
        function = "TUMBLE" if self.slide == self.size else "HOP"
        return f"TABLE({function}(TABLE {table}, DESCRIPTOR({time}), {intervals}))"

    def starts(self, t):
        size, slide = self.size * 1000, self.slide * 1000
        return range(t - (t - self.offset * 1000) % slide, t - size, -slide)


AGGREGATES = "COUNT(*) AS n, SUM(v) AS total, MIN(v) AS least, AVG(v) AS mean, MAX(k) AS top"


def aggregate(rows):
    values = [v for _, v in rows if v is not None]
    return (
        len(rows),
        sum(values) if values else None,
        min(values, default=None),
        int(sum(values) / len(values)) if values else None,
        max((k for k, _ in rows if k is not None), default=None, key=str.encode),
    )


def windowed(stream, window, by_key=True, keep=lambda start: True):
    """Rows of window_start, the key if asked for, and AGGREGATES; and how many rows are late."""
    groups, late = defaultdict(list), 0
    for t, k, v, watermark in stream.rows():
        starts = window.starts(t)
        open_starts = [start for start in starts if start + window.size * 1000 - 1 > watermark]
        late += bool(starts) and not open_starts
        for start in filter(keep, open_starts):
            groups[(timestamp(start), k) if by_key else (timestamp(start),)].append((k, v))
    return Counter(key + aggregate(rows) for key, rows in groups.items()), late


def as_counter(rows):
    return Counter(tuple(row.values()) for row in rows)


def fold(changes):
    """The result that a changelog leaves. Nothing may be retracted before it is there."""
    result = Counter()
    for change in changes:
        row = tuple(value for name, value in change.items() if name != "_op")
        result[row] += 1 if change["_op"] in ("+I", "+U") else -1
        assert result[row] in (0, 1), change
    return +result
