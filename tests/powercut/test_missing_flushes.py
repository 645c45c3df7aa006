"""The simulator fails when a flush is taken out: its disk is told to ignore one kind of call."""
from fnmatch import fnmatch

import pytest

from .history import History, is_publishing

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
