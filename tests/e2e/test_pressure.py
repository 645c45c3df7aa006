"""Tiny rings, a slow sink and constant snapshots neither deadlock nor change the answer."""
import json
import os
import random
import subprocess
import threading
import time
from collections import Counter

import pytest
from conftest import PATIENCE
from streams import AGGREGATES, KEYS, Stream, Window, as_counter, windowed

pytestmark = pytest.mark.threaded

# A failing seed replays with WEIR_SEEDS=N; WEIR_SEEDS=0-999 tries many.
FIRST, _, LAST = os.environ.get("WEIR_SEEDS", "0-11").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)

# One text for all seeds, so that it is compiled once for each watermark delay.
TUMBLING, HOPPING = Window(1, 1), Window(6, 2, 1)
QUERIES = f"""
    CREATE TABLE files (window_start TIMESTAMP(3), k STRING, n BIGINT, total BIGINT, least INT,
                        mean INT, top STRING)
    WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'json');
    INSERT INTO files SELECT window_start, k, {AGGREGATES} FROM {TUMBLING.sql()}
    GROUP BY window_start, window_end, k;
    SELECT window_start, k, {AGGREGATES} FROM {HOPPING.sql()}
    GROUP BY window_start, window_end, k;"""


def read_slowly(process, rng):
    """Takes the output in sips, through a pipe of one page."""
    watchdog = threading.Timer(PATIENCE, process.kill)
    watchdog.start()
    text = b""
    while sip := process.stdout.read(rng.randrange(1, 3000)):
        text += sip
        time.sleep(rng.choice([0, 0.001, 0.005]))
    watchdog.cancel()
    return text


@pytest.mark.parametrize("seed", SEEDS)
def test_under_pressure(weir, seed):
    rng = random.Random(seed)
    stream = Stream.make(seed, 1200, KEYS + [f"key {n}" for n in range(20)] + ["long" * 100])
    nodes = ["--nodes", rng.choice([2, 3]), "--transport", ["shm", "tcp"][seed % 2]]
    process = weir.start(
        stream.table(weir) + QUERIES,
        *("--format", "json", "--state", "state", "--snapshot-every", "1us", "--report", "report"),
        *("--workers", rng.choice([1, 2, 4]), *(nodes if seed % 3 else [])),
        env={
            "WEIR_RING_BYTES": str(rng.choice([64, 128, 1024])),
            "WEIR_CHUNK_BYTES": str(rng.choice([32, 256, 1024])),
        },
        stdout=subprocess.PIPE,
        bufsize=0,
        pipesize=4096,
    )
    printed = read_slowly(process, rng)
    assert process.wait(PATIENCE) == 0

    assert as_counter(map(json.loads, printed.splitlines())) == windowed(stream, HOPPING)[0]
    written = Counter()
    for file in (weir.dir / "out").iterdir():
        assert file.name.startswith("part-")
        written += as_counter(map(json.loads, file.read_bytes().splitlines()))
    assert written == windowed(stream, TUMBLING)[0]
    assert weir.report()["snapshots"] > 1
