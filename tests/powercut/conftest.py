"""The fixtures of the power-cut and disk tests, and the counts that end their report."""
import itertools
import os
import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from .checker import Checker
from .job import Job
from .sampling import MIXES, SEED, sample
from .tap import BUILD, LIBRARY

MEMORY = "/dev/shm"


@pytest.fixture
def home():
    """A folder of the test's own; in memory if there is room, since every image is synced."""
    if not LIBRARY.exists() and BUILD.name.endswith("san"):
        pytest.skip("the tap cannot be loaded ahead of a sanitizer's runtime")
    roomy = os.access(MEMORY, os.W_OK) and shutil.disk_usage(MEMORY).free > os.cpu_count() << 27
    with tempfile.TemporaryDirectory(prefix="weir-", dir=MEMORY if roomy else None) as folder:
        yield Path(folder).resolve()


@pytest.fixture
def new_folder(home):
    return lambda: Path(tempfile.mkdtemp(dir=home))


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def new_job(new_folder, cache):
    def make(medium, **how):
        job = Job(new_folder(), cache, medium == "dax", **how)
        assert job.fault_in_rerun(new_folder(), {}) is None, "the job fails undisturbed"
        return job

    return make


@pytest.fixture
def rng(request):
    return random.Random(f"{SEED} {request.node.name}")


@pytest.fixture
def tally(record_property):
    counts = Counter()
    yield counts
    record_property("powercut", dict(counts))


@pytest.fixture
def checker(home, tally):
    checker = Checker(home / "image", SEED)
    yield checker
    tally.update({"power-cut points": checker.points, "images": checker.images})


@pytest.fixture
def check(checker, rng):
    def cut(history, count, first=0, choose=sample, **how):
        """Cuts at the last point, and at `count` others from number `first` on."""
        last = len(history.points) - 1
        numbers = {last, *choose(history.calls, range(first, last), count, rng)}
        faults = list(itertools.islice(checker.faults(history, numbers, MIXES, **how), 5))
        assert not faults, "\n".join(faults)

    return cut


def pytest_terminal_summary(terminalreporter):
    totals = Counter()
    for report in terminalreporter.stats.get("", []):
        totals.update(dict(report.user_properties).get("powercut", {}))
    if totals:
        counts = ", ".join(f"{count:,} {what}" for what, count in totals.items())
        terminalreporter.write_line(f"with seed {SEED}: {counts}")
