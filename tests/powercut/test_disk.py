"""The simulated disk is as harsh as docs/powercut.md says."""
import random

from .disk import LINE, SECTOR, WORD, Disk, all_dropped, mixed
from .recorder import BLOCK, Changes, moves_between
from .tap import Call

ROOT, FILE = 1, 2


def named(*moves):
    return {ROOT: Changes(is_folder=True, moves=list(moves))}


def written(text):
    return {FILE: Changes(is_folder=False, length=len(text), blocks={0: text.ljust(BLOCK, b"\0")})}


def disk_with(text, dax=False):
    return Disk(ROOT, named((FILE, None, "a")) | written(text), lambda _: dax)


def images(disk):
    fates = mixed(random.Random(0))
    return [disk.image(fates) for _ in range(400)]


def contents(disk):
    return {image["a"].read() for image in images(disk)}


def test_sectors_are_kept_or_dropped_whole_and_independently():
    old, new = b"o" * SECTOR, b"n" * SECTOR
    disk = disk_with(old + old)
    disk.change(written(new + new))
    assert contents(disk) == {old + old, old + new, new + old, new + new}
    disk.obey(Call("fdatasync", inode=FILE))
    assert contents(disk) == {new + new}


def test_a_length_may_be_kept_without_its_bytes():
    disk = disk_with(b"")
    disk.change(written(b"new"))
    assert contents(disk) == {b"", b"\0\0\0", b"new"}


def test_a_line_tears_between_words():
    disk = disk_with(b"o" * LINE, dax=True)
    disk.change(written(b"n" * LINE))
    found = contents(disk)
    assert len(found) > 2
    assert all(len(set(text[at : at + WORD])) == 1 for text in found for at in range(0, LINE, WORD))


def test_a_flush_keeps_what_it_saw_once_its_own_thread_drains():
    disk = disk_with(b"old", dax=True)
    disk.change(written(b"new"))
    disk.obey(Call("flush", inode=FILE, length=3, thread=1))
    disk.change(written(b"end"))
    disk.obey(Call("drain", thread=2))
    assert contents(disk) == {b"old", b"new", b"end"}
    disk.obey(Call("drain", thread=1))
    assert contents(disk) == {b"new", b"end"}


def test_a_flush_does_nothing_for_a_plain_file():
    disk = disk_with(b"old")
    disk.change(written(b"new"))
    disk.obey(Call("flush", inode=FILE, length=3))
    disk.obey(Call("drain"))
    assert disk.image(all_dropped)["a"].read() == b"old"


def test_a_rename_is_atomic_and_needs_a_sync_of_the_folder():
    disk = disk_with(b"text")
    disk.change(named(*moves_between({"a": FILE}, {"b": FILE})))
    disk.obey(Call("fsync", inode=FILE))
    assert {tuple(image) for image in images(disk)} == {("a",), ("b",)}
    disk.obey(Call("fsync", inode=ROOT))
    assert {tuple(image) for image in images(disk)} == {("b",)}
