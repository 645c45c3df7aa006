"""One write or sync fails. The job stops with a clear error, and the same command then finishes."""
import errno
import os
import shutil
import signal

import pytest

from .disk import PAGE
from .history import History, is_publishing
from .job import AT_ONCE, SLOWLY, published
from .sampling import sample

CANNOT_FAIL = ("flush", "drain", "unlink", "unlinkat", "io_uring_queue_init", "exit")


def run_with_failure(job, folder, flags, number, error):
    """Fails call `number` of those that can. Returns those calls up to it, and the ended tap."""
    calls, files_left = [], 3
    with job.tap(folder, *flags) as tap:
        for call in tap:
            if call.name == "io_uring_queue_init":
                call.error = errno.EPERM
            elif call.name not in CANNOT_FAIL and len(calls) <= number:
                call.error = error if len(calls) == number else 0
                calls.append(call)
            elif is_publishing(call) and flags == SLOWLY:  # it has gone on in spite of the failure
                files_left -= 1
                if files_left == 0:
                    tap.stop()
    return calls, tap


def fault_in_ending(call, tap):
    if call.name == "msync" and call.by_libpmemobj:
        if tap.status == -signal.SIGABRT or tap.status == 0 and call.offset < PAGE:
            return None  # it aborts, unless the page is its pool's header
    if tap.status != 1:
        return f"status {tap.status}: {tap.messages}"
    # A file that is being made is named as what it will be.
    name = call.path.removesuffix(".new").partition("/.code-")[0]
    if name not in tap.messages or os.strerror(call.error) not in tap.messages:
        return f"the error lacks the file or the cause: {tap.messages}"
    return None


@pytest.mark.parametrize("start", ["new", "resumed"])
@pytest.mark.parametrize("medium", ["plain", "dax"])
def test_a_failed_call_stops_the_job_and_loses_nothing(
    medium, start, new_job, new_folder, rng, tally
):
    job = new_job(medium)
    flags = SLOWLY if start == "new" else AT_ONCE
    with History(job, new_folder()) as history:
        history.run_slowly(2)
    stopped = history.folder

    def prepare():
        folder = new_folder()
        if start == "resumed":
            shutil.copytree(stopped, folder, dirs_exist_ok=True)
        return folder

    if start == "new":
        two_snapshots = history.calls[: history.numbers_of(is_publishing)[1] + 2]
        calls = [call for call in two_snapshots if call.name not in CANNOT_FAIL]
    else:
        calls, _ = run_with_failure(job, prepare(), flags, 1 << 30, 0)
    faults = []
    for number in sample(calls, range(len(calls)), 6, rng):
        folder, error = prepare(), rng.choice((errno.ENOSPC, errno.EIO))
        (*_, call), tap = run_with_failure(job, folder, flags, number, error)
        if not call.error:
            continue  # threads decide how writes are batched, and this run had fewer
        fault = fault_in_ending(call, tap) or job.fault_in_rerun(folder, published(folder))
        if fault:
            faults.append(f"call {number}, {call.kind}: {fault}")
        shutil.rmtree(folder)
        tally["failed calls"] += 1
    assert tally["failed calls"] and not faults, "\n".join(faults)
