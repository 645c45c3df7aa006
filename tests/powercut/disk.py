"""A disk that keeps only what it has promised, and the images that a power cut may leave of it."""
import itertools
import os
from collections import defaultdict
from dataclasses import dataclass

from .recorder import BLOCK, ZEROS

PAGE, SECTOR, LINE, WORD = 4096, 512, 64, 8


@dataclass(frozen=True)
class Contents:
    length: int
    blocks: tuple  # of (number, bytes); the others are zeros

    def read(self):
        blocks = dict(self.blocks)
        whole = b"".join(blocks.get(n, ZEROS) for n in range(self.length // BLOCK + 1))
        return whole[: self.length]


class Fate:
    """Decides what becomes of the changes to one file or folder that are not durable."""

    def __init__(self, share, rng=None):
        self.share, self.rng = share, rng  # the share that is kept

    def keeps(self):
        return self.share == 1 or self.share > 0 and self.rng.random() < self.share

    def pick(self, durable, versions):
        if self.share == 1:
            return versions[-1]
        return self.rng.choice(versions) if self.keeps() else durable

    def tear(self, durable, versions):
        words = range(0, len(durable), WORD)
        return b"".join(self.rng.choice([durable, *versions])[at : at + WORD] for at in words)

    def of_unit(self, durable, versions):
        torn = len(durable) == LINE and 0 < self.share < 1 and self.rng.random() < 0.25
        return self.tear(durable, versions) if torn else self.pick(durable, versions)


def all_kept():
    return Fate(1)


def all_dropped():
    return Fate(0)


def mixed(rng):
    """Files fare differently, since it is often one that is ahead of another that does harm."""
    return lambda: Fate(rng.choice((0, 0.1, 0.5, 0.5, 0.9, 1)), rng)


def unit_of(blocks, at, size):
    return blocks.get(at // BLOCK, ZEROS)[at % BLOCK : at % BLOCK + size]


def patched(blocks, units):
    """`blocks` with the {offset: bytes} of `units` written over them."""
    edited = {
        number: bytearray(blocks.get(number, ZEROS)) for number in {a // BLOCK for a in units}
    }
    for at, unit in units.items():
        edited[at // BLOCK][at % BLOCK : at % BLOCK + len(unit)] = unit
    return blocks | {number: bytes(block) for number, block in edited.items()}


class File:
    def __init__(self, unit):
        self.unit = unit  # the bytes that reach the medium together
        self.newest, self.durable = {}, {}  # block number: bytes
        self.pending = defaultdict(list)  # a unit's offset: (time, bytes) of each later version
        self.lengths = [0]  # the durable one, and each later one

    def change(self, changes, time):
        if changes.length is not None:
            self.lengths.append(changes.length)
        for number, new in changes.blocks.items():
            old, self.newest[number] = self.newest.get(number, ZEROS), new
            for at in range(0, BLOCK, self.unit):
                if (unit := new[at : at + self.unit]) != old[at : at + self.unit]:
                    self.pending[number * BLOCK + at].append((time, unit))

    def persist(self, start, end, time):
        """Makes the units that the range touches durable, as they were at `time`."""
        units = {}
        for at in range(start - start % self.unit, end, self.unit):
            versions = self.pending.get(at)
            while versions and versions[0][0] <= time:
                units[at] = versions.pop(0)[1]
            if not versions:
                self.pending.pop(at, None)
        self.durable = patched(self.durable, units)

    def sync(self):
        self.durable, self.lengths = dict(self.newest), self.lengths[-1:]
        self.pending.clear()

    def after_cut(self, fate):
        units = {
            at: fate.of_unit(unit_of(self.durable, at, self.unit), [unit for _, unit in versions])
            for at, versions in self.pending.items()
        }
        length = fate.pick(self.lengths[0], self.lengths[1:] or self.lengths)
        return Contents(length, tuple(sorted(patched(self.durable, units).items())))


class Folder:
    def __init__(self):
        self.durable, self.pending = {}, []  # name: inode; and moves

    def change(self, changes, _):
        self.pending += changes.moves

    def sync(self):
        self.durable, self.pending = self.after_cut(all_kept()), []

    def after_cut(self, fate):
        names = dict(self.durable)
        for inode, old, new in self.pending:
            if not fate.keeps():
                continue
            if names.get(old) == inode:
                del names[old]
            if new:
                names[new] = inode
        return names


class Disk:
    """Replays a recording. Flushes count only in the files that `is_dax(inode)` picks."""

    def __init__(self, root, start, is_dax):
        self.root, self.is_dax = root, is_dax
        self.nodes = {}  # inode: File or Folder
        self.flushed = defaultdict(list)  # thread: (file, start, end, time), until it drains
        self.clock = itertools.count()
        self.change(start)
        for node in self.nodes.values():
            node.sync()

    def change(self, changes_by_inode):
        self.time = next(self.clock)
        for inode, changes in changes_by_inode.items():
            if inode not in self.nodes:
                unit = LINE if self.is_dax(inode) else SECTOR
                self.nodes[inode] = Folder() if changes.is_folder else File(unit)
            self.nodes[inode].change(changes, self.time)

    def obey(self, call):
        node, start, end = self.nodes.get(call.inode), call.offset, call.offset + call.length
        if call.name in ("fsync", "fdatasync"):
            node.sync()
        elif call.name == "msync":
            node.persist(start, end + -end % PAGE, self.time)
            node.lengths = node.lengths[-1:]
        elif call.name == "flush" and self.is_dax(call.inode):
            self.flushed[call.thread].append((node, start, end, self.time))
        elif call.name == "drain":
            for file, *flushed in self.flushed.pop(call.thread, ()):
                file.persist(*flushed)

    def image(self, next_fate):
        """{path: Contents, or None for a folder}, with folders before what is in them."""
        return dict(self.walk(self.nodes[self.root], "", next_fate))

    def walk(self, folder, prefix, next_fate):
        for name, inode in sorted(folder.after_cut(next_fate()).items()):
            node = self.nodes[inode]
            if isinstance(node, Folder):
                yield prefix + name, None
                yield from self.walk(node, f"{prefix}{name}/", next_fate)
            else:
                yield prefix + name, node.after_cut(next_fate())


def write_image(image, folder):
    folder.mkdir()
    for path, contents in image.items():
        if contents is None:
            (folder / path).mkdir(0o700)
            continue
        fd = os.open(folder / path, os.O_WRONLY | os.O_CREAT, 0o600)
        for number, block in contents.blocks:
            os.pwrite(fd, block[: max(contents.length - number * BLOCK, 0)], number * BLOCK)
        os.ftruncate(fd, contents.length)
        os.close(fd)
