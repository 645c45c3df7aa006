"""The simulator fails when a flush is taken out: its disk is told to ignore one kind of call."""
import os
from fnmatch import fnmatch

import pytest

from .disk import PAGE, unit_of
from .history import History, is_publishing
from .job import SLOWLY
from .sequels import with_each_disk_lost

# The kinds of call that have no effect, and what a fault that follows must say.
OMISSIONS = {
    "plain": {
        "fdatasync state/*/pages-*": "of the snapshot is damaged",
        "msync state/*/catalog": "catalog",  # of the payload
        "msync state/*/catalog by libpmemobj": "",
        "fsync state/node-[*]": "",
        "fsync state": "the output has",
        "fsync out/*/.part-*": "were committed",
        "fsync out/recent": "lost or changed",
        "fsync out": "is missing",
    },
    "dax": {
        "flush state/*/pages-*": "of the snapshot is damaged",
        "flush state/*/catalog": "catalog",  # of the payload
        "flush state/*/catalog by libpmemobj": "",
        "drain by libpmemobj": "",
        "drain*": "",
        "fsync state/*/pages.new": "pages-00000 is damaged",
    },
}


@pytest.mark.parametrize("medium", OMISSIONS)
def test_some_image_fails_without_each(medium, new_job, new_folder, checker):
    with History(new_job(medium), new_folder()) as history:
        history.run_slowly(2)
    # What a missing flush has left undone shows best once a snapshot is committed.
    numbers = range(history.numbers_of(is_publishing)[0], len(history.points))
    for pattern, symptom in OMISSIONS[medium].items():
        ignored = history.numbers_of(lambda call: fnmatch(call.kind, pattern))
        assert ignored, f"the job makes no call like '{pattern}'"
        faults = checker.faults(history, numbers, mixes=2, ignored=set(ignored))
        assert any(symptom in fault for fault in faults), f"nothing fails without '{pattern}'"


def flushes_of_replicas(history):
    """Those of pages that another node has stored first. A node's own pages and tables are not."""
    first_folders, found = {}, set()
    for number, disk in history.replay():
        call = history.points[number].call
        if fnmatch(call.kind, "flush state/*/pages-*"):
            page = unit_of(disk.nodes[call.inode].newest, call.offset, PAGE)
            folder = os.path.dirname(call.path)
            if first_folders.setdefault(page, folder) != folder:
                found.add(number)
    return found


def page_syncs_of_one_node(history):
    """On plain files, one call syncs a node's own pages and its replicas."""
    return set(history.numbers_of(lambda c: c.name == "fdatasync" and "node-1/pages" in c.path))


@pytest.mark.parametrize(
    "medium, omit", [("plain", page_syncs_of_one_node), ("dax", flushes_of_replicas)]
)
def test_a_lost_disk_is_fatal_unless_replicas_are_durable(
    medium, omit, new_job, new_folder, checker
):
    job = new_job(medium, nodes=3)
    with History(job, new_folder()) as history:
        history.record(job.tap(history.folder, *SLOWLY), kill_when=is_publishing)
    ignored, committed = omit(history), {len(history.points) - 1}
    assert ignored
    faults = [
        fault
        for sequel in with_each_disk_lost(job)
        for fault in checker.faults(history, committed, 0, ignored, examine=sequel)
    ]
    assert any("no other node has a copy" in fault for fault in faults), faults
