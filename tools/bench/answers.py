"""Reads an engine's output and compares it with another's."""
import csv
import re
from collections import Counter
from pathlib import Path

from process import BenchError

Answer = Counter[tuple[str, ...]]

# Engines differ in whether they write a timestamp's fraction when it is zero.
ZERO_FRACTION = re.compile(r"(?<=:\d\d)\.0+$")


def read_answer(out: Path) -> Answer:
    lines = (line for part in out.glob("part-*") for line in part.read_text().splitlines())
    return Counter(tuple(ZERO_FRACTION.sub("", f) for f in row) for row in csv.reader(lines))


def require_same(engine: str, got: Answer, want: Answer) -> None:
    faults = [
        f"{rows.total()} rows {fault}, such as {min(rows)}"
        for fault, rows in (("missing", want - got), ("extra", got - want))
        if rows
    ]
    if faults:
        raise BenchError(f"{engine} disagrees with the hand-written loop: {'; '.join(faults)}")
