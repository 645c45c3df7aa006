"""What a restart makes of input files that have changed since its snapshot."""
import os
import re
import shutil
import time
from pathlib import Path

import pytest
from restarts import FILES, ROWS, SLOWLY, STATE, TUMBLING
from restarts import Run, assert_complete, committed, run_a_while

# With no event time, the files are read one after another.
COPY = """
CREATE TABLE numbers (n INT) WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv');
CREATE TABLE copies (n INT) WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');
INSERT INTO copies SELECT n FROM numbers;
"""


def refusal(weir, sql=TUMBLING, *flags):
    """The message of a restart that fails, which must leave the output as it is."""
    before = committed(weir)
    log = weir.run(sql, *STATE, *flags, status=1).stderr
    assert committed(weir) == before
    assert "put it back" in log and "start afresh" in log
    return log


def edit_in_secret(path, text):
    """Keeps the file's inode and its time of modification."""
    status = path.stat()
    path.write_text(text)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def swap_first_rows(text):
    header, first, second, rest = text.split("\n", 3)
    return "\n".join([header, second, first, rest])


@pytest.mark.threaded
@pytest.mark.parametrize("finished", [False, True], ids=["unfinished", "finished"])
def test_an_edit_of_what_was_read_is_refused_until_it_is_undone(weir, events, finished):
    if finished:
        weir.run(TUMBLING, *STATE)
    else:
        run_a_while(weir, TUMBLING).stop()
    path, good = weir.dir / "in/1.csv", events.texts[1]
    for edited in (
        good.replace("ts,k,v", "ts,v,k"),
        good.replace("customer", "Customer", 1),
        swap_first_rows(good),
        events.texts[0] + events.texts[2],
    ):
        edit_in_secret(path, edited)
        assert "in/1.csv has changed in its first" in refusal(weir)
    for length in (0, 20):
        edit_in_secret(path, good[:length])
        assert f"in/1.csv was truncated: it has {length} bytes, and had {len(good)}" in refusal(
            weir
        )
    path.write_text(good)
    weir.run(TUMBLING, *STATE)
    assert_complete(weir, events.answers[TUMBLING])


def test_an_edit_during_a_run_is_refused_by_the_node_that_owns_the_file(weir, events):
    run = run_a_while(weir, TUMBLING, "--nodes", 2)
    with (weir.dir / "in/1.csv").open("r+") as file:
        file.write(swap_first_rows(events.texts[1]))
    run.wait_for_output()
    run.stop()
    assert "in/1.csv has changed in its first" in refusal(weir, TUMBLING, "--nodes", 2)


def test_a_file_that_is_replaced_during_a_run_stops_it(weir, events):
    run = Run(weir, TUMBLING, *STATE, *SLOWLY)
    run.wait_for_output()
    weir.write("copy", events.texts[1]).rename(weir.dir / "in/1.csv")
    run.finish(status=1)
    assert "in/1.csv was replaced while the job ran" in run.log()
    weir.run(TUMBLING, *STATE)
    assert_complete(weir, events.answers[TUMBLING])


def test_touched_and_copied_files_are_accepted(weir, events):
    run_a_while(weir, TUMBLING).kill()
    (weir.dir / "in/0.csv").touch()
    run_a_while(weir, TUMBLING, "--workers", 3).kill()
    for _ in ("unfinished", "finished"):
        old = (weir.dir / "in").rename(weir.dir / "old")
        shutil.copytree(old, weir.dir / "in")
        shutil.rmtree(old)
        assert "changed" not in weir.run(TUMBLING, *STATE).stderr
    assert_complete(weir, events.answers[TUMBLING])


@pytest.mark.parametrize("chunk", [1, 8, 4096])
def test_the_first_and_last_bytes_count_however_the_file_is_laid_out(weir, chunk):
    files = {
        "bare": b"1\n2",
        "cr": b'n\r1\r"2"\r',
        "header": b"n",
        "untidy": b'\xef\xbb\xbf\r\nn\r\n"1"\r\n\r\n',
    }
    for name, text in files.items():
        weir.write(f"in/{name}", text)
    weir.write("in/empty", "")
    weir.run(COPY, *STATE, env={"WEIR_CHUNK_BYTES": str(chunk)})
    for name, text in files.items():
        for edited in {b" " + text[1:], text[:-1] + b"3", text.replace(b"\r", b"\n")} - {text}:
            weir.write(f"in/{name}", edited)
            assert f"in/{name} has changed" in refusal(weir, COPY)
        weir.write(f"in/{name}", text)
    assert "already finished" in weir.run(COPY, *STATE).stderr


def numbers(first, last, width=1):
    return "".join(f"{n:{width}}\n" for n in range(first, last))


def copy_until(weir, rows):
    """Returns how many bytes the process has read, apart from those through io_uring."""
    run = Run(weir, COPY, *STATE, "--rate", 200, "--snapshot-every", "20ms")
    run.wait_for(lambda: len(committed(weir)) >= rows)
    counts = Path(f"/proc/{run.process.pid}/io").read_text()
    run.stop()
    return int(re.search(r"rchar: (\d+)", counts)[1])


def test_only_a_finished_file_may_be_gone(weir):
    first = weir.write("in/0", numbers(0, 10))
    second = weir.write("in/1", numbers(10, 20_000))
    copy_until(weir, 20)
    first.unlink()
    kept = second.rename(weir.dir / "kept")
    assert "in/1 is gone" in refusal(weir, COPY)
    kept.rename(second)
    copy_until(weir, len(committed(weir)) + 1)
    first.write_text(numbers(50, 60))
    assert "move it away" in refusal(weir, COPY)
    first.unlink()
    weir.run(COPY, *STATE)
    assert_complete(weir, sorted(numbers(0, 20_000).split()))


def test_a_file_of_which_no_row_was_read_may_get_another_header(weir):
    weir.write("in/0", numbers(0, 20_000))
    weir.write("in/1", "n,m\nwrong,20000\n")
    copy_until(weir, 1)
    weir.write("in/1", "m,n\nwrong,20000\n")
    weir.run(COPY, *STATE)
    assert_complete(weir, sorted(numbers(0, 20_001).split()))


def test_only_a_file_that_may_have_changed_is_read_again_and_only_once(weir):
    wide = 4 << 20
    files = [
        weir.write("in/0", "0\n" + numbers(1, 2, wide)),
        weir.write("in/1", "2\n" + numbers(3, 4, wide) + numbers(4, 300_000)),
    ]

    def files_read_by_a_restart():
        time.sleep(0.05)  # past the tick in which a file was changed
        return copy_until(weir, max(len(committed(weir)), 4) + 1) // wide

    files_read_by_a_restart()
    assert files_read_by_a_restart() == 0
    for file in files:
        file.touch()
        assert files_read_by_a_restart() == 1
        assert files_read_by_a_restart() == 0


def test_a_file_that_has_lost_unread_rows_is_refused(weir, events):
    good = events.texts[1]
    shorter = good[: good.rindex("\n", 0, -1) + 1]
    weir.write("in/1.csv", shorter)
    run_a_while(weir, TUMBLING).stop()
    weir.write("in/1.csv", good)
    run_a_while(weir, TUMBLING).stop()
    weir.write("in/1.csv", shorter)
    assert f"in/1.csv was truncated: it has {len(shorter)} bytes" in refusal(weir)
    weir.write("in/1.csv", good)
    weir.run(TUMBLING, *STATE)
    assert_complete(weir, events.answers[TUMBLING])


def test_a_bad_row_can_be_mended_but_rows_that_were_read_cannot_move(weir, events):
    good = events.texts[1]
    weir.write("in/1.csv", good + "bad\n")
    run_a_while(weir, TUMBLING).stop()
    assert f"in/1.csv:{ROWS // FILES + 2}: " in weir.run(TUMBLING, *STATE, status=1).stderr
    weir.write("in/1.csv", good.replace("\n", "\n\n", 1))
    assert "in/1.csv has changed in its first" in weir.run(TUMBLING, *STATE, status=1).stderr
    weir.write("in/1.csv", good)
    weir.write("in/new.csv", good)
    log = weir.run(TUMBLING, *STATE).stderr
    assert "the length of in/1.csv has changed" in log and "not read, such as in/new.csv" in log
    assert_complete(weir, events.answers[TUMBLING])


def test_a_file_that_has_grown_is_not_cut_within_a_row(weir, events):
    weir.write("in/1.csv", events.texts[1][:-2])
    run_a_while(weir, TUMBLING).stop()
    weir.write("in/1.csv", events.texts[1])
    weir.run(TUMBLING, *STATE)
    assert_complete(weir, events.answers[TUMBLING])
    weir.write("in/1.csv", events.texts[1] * 2)
    assert "in/1.csv has grown since it was finished" in weir.run(TUMBLING, *STATE).stderr
