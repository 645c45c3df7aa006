"""A small tmpfs fills up under the job. Once there is room, the same command finishes."""
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from .job import published
from .sampling import LONG

KIB = 1 << 10
CATALOG = 8 << 20
# The bytes that are left free. The job needs more than any of them.
ROOM = {
    "state": [0, CATALOG // 2, *range(CATALOG, CATALOG + 1600 * KIB, 100 * KIB)],
    "out": list(range(0, 80 * KIB, 4 * KIB)),
}
PACE = {
    "state": ("--rate", 4000, "--snapshot-every", "20ms"),
    "out": ("--rate", 100_000, "--snapshot-every", "5ms"),
}
MOUNT = 'mount -t tmpfs -o size=32m small "$1" && echo mounted && read -r _'


@contextmanager
def small_disk(folder, name):
    """Mounts it at folder/name, in a namespace. Gives a command prefix to enter, and a view in."""
    (folder / name).mkdir()
    with subprocess.Popen(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, "sh", folder / name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=folder,
        text=True,
    ) as holder:
        if (said := holder.stdout.readline().strip()) != "mounted":
            pytest.skip(f"cannot mount a tmpfs in a namespace: {said}")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--wd"]
        yield [*enter, "--preserve-credentials"], Path(f"/proc/{holder.pid}/cwd")


def fill(ballast, room):
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(ballast).free - room)


@pytest.mark.parametrize("medium, name", [("plain", "state"), ("dax", "state"), ("plain", "out")])
def test_a_full_disk_stops_the_job_and_loses_nothing(medium, name, new_job, new_folder, rng, tally):
    job = new_job(medium, keys=1000)
    for room in ROOM[name] if LONG else rng.sample(ROOM[name], 3):
        folder = new_folder()
        with small_disk(folder, name) as (enter, inside):
            ballast = inside / name / "ballast"
            fill(ballast, room)
            done = job.run(folder, *PACE[name], through=enter)
            assert done.returncode == 1, f"with {room} bytes free: {done.stderr}"
            assert re.search(rf"\b{name}/\S+/\S+: No space left on device", done.stderr)
            ballast.unlink()
            assert job.fault_in_rerun(inside, published(inside), through=enter) is None
        shutil.rmtree(folder)
        tally["full disks"] += 1
