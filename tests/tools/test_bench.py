"""The benchmark's own parts: the generator, the hand-written loop and the check of answers."""
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("WEIR_BUILD", ROOT / "build")) / "tools" / "bench"
ROWS = 120_001  # more than one window, and no multiple of the number of files


def generate(folder: Path, files: int, layout: str, seed: int = 1) -> list[Path]:
    folder.mkdir()
    program = PROGRAMS / "ad_campaigns-generate"
    subprocess.run([program, folder, str(ROWS), str(files), layout, str(seed)], check=True)
    return sorted(folder.iterdir())


def lines_of(files: list[Path]) -> list[str]:
    return [line for file in files for line in file.read_text().splitlines()]


def test_rows_depend_on_the_seed_and_not_on_the_layout(tmp_path: Path) -> None:
    rows = lines_of(generate(tmp_path / "one", 1, "consecutive"))
    assert len(rows) == ROWS
    assert lines_of(generate(tmp_path / "consecutive", 7, "consecutive")) == rows
    assert lines_of(generate(tmp_path / "interleaved", 7, "interleaved")[3:4]) == rows[3::7]
    assert lines_of(generate(tmp_path / "other", 1, "consecutive", seed=2)) != rows


@pytest.mark.parametrize("threads, files", [(1, 1), (3, 2), (2, 300)])
def test_the_loop_counts_every_view_once(tmp_path: Path, threads: int, files: int) -> None:
    inputs = generate(tmp_path / "input", files, "interleaved")
    rows = (line.split(",") for line in lines_of(inputs))
    views = Counter(f"{row[0][:18]}0,{row[4]}" for row in rows if row[6] == "view")
    out = tmp_path / "out.csv"
    subprocess.run([PROGRAMS / "ad_campaigns-loop", str(threads), out, *inputs], check=True)
    assert sorted(lines_of([out])) == sorted(f"{key},{count}" for key, count in views.items())


def bench(scratch: Path, weir: Path | str) -> subprocess.CompletedProcess[str]:
    options = ["--rows", "20000", "--runs", "1", "--engines", "weir,loop", "--no-memory-check"]
    command = [sys.executable, ROOT / "tools/bench/main.py", *options, "--scratch", scratch]
    environment = {**os.environ, "WEIR": str(weir)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def test_weir_agrees_with_the_loop(tmp_path: Path) -> None:
    done = bench(tmp_path, os.environ.get("WEIR", ROOT / "build/weir"))
    assert done.returncode == 0, done.stderr
    assert "| Weir |" in done.stdout
    assert not list(tmp_path.iterdir())


def test_a_wrong_answer_is_not_timed(tmp_path: Path) -> None:
    idle = tmp_path / "idle"
    idle.write_text("""#!/bin/bash\necho '{"compile_ms": 0}' >"${@: -1}"\n""")
    idle.chmod(0o755)
    done = bench(tmp_path, idle)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Weir disagrees with the hand-written loop: 100 rows missing" in done.stderr
