"""Power cuts during `weir state export` and `import`."""
import shutil
import subprocess

import pytest

from .disk import all_dropped
from .history import History
from .job import PROGRAM
from .tap import PATIENCE, Tap

EXPORT = [PROGRAM, "state", "export", "state", "archive"]
IMPORT = [PROGRAM, "state", "import", "state", "archive"]


def stopped_job(job, folder):
    with History(job, folder) as history:
        history.run_slowly(1)
    return folder


def recorded(job, folder, command):
    with History(job, folder) as history:
        history.record(Tap(command, folder, job.env))
    return history


def durable_at_the_end(history):
    *_, (_, disk) = history.replay()
    return disk.image(all_dropped)


def test_an_archive_is_whole_or_absent(new_job, new_folder, check):
    job = new_job("plain")
    history = recorded(job, stopped_job(job, new_folder()), EXPORT)
    whole = (history.folder / "archive").read_bytes()

    def fault_in_archive(folder, _):
        archive = folder / "archive"
        return (
            "the archive is broken" if archive.exists() and archive.read_bytes() != whole else None
        )

    check(history, len(history.points), examine=fault_in_archive)
    assert "archive" in durable_at_the_end(history)


@pytest.mark.parametrize("medium, nodes", [("plain", 2), ("dax", 1)])
def test_an_import_is_whole_or_can_be_repeated(medium, nodes, new_job, new_folder, check, checker):
    job = new_job(medium, nodes=nodes)
    folder = stopped_job(job, new_folder())
    subprocess.run(EXPORT, cwd=folder, env=job.env, check=True, timeout=PATIENCE)
    shutil.rmtree(folder / "state")
    history = recorded(job, folder, IMPORT)

    def fault_in_repeat(image, seen):
        again = subprocess.run(
            IMPORT, cwd=image, env=job.env, capture_output=True, text=True, timeout=PATIENCE
        )
        if again.returncode and "holds a snapshot already" not in again.stderr:
            return f"the import cannot be repeated: {again.stderr}"
        return job.fault_in_rerun(image, seen)

    check(history, 3, examine=fault_in_repeat)
    assert checker.try_image(job.fault_in_rerun, durable_at_the_end(history), {}) is None
