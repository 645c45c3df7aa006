"""Cuts the power at the points of a history, and runs the job on what may be left."""
import random
import shutil
from fnmatch import fnmatch

from .disk import all_dropped, all_kept, mixed, write_image


def published_in(image):
    return {path: file.read() for path, file in image.items() if fnmatch(path, "out/*/part-*")}


class Checker:
    def __init__(self, folder, seed):
        self.folder, self.seed = folder, seed
        self.points = self.images = 0

    def faults(self, history, numbers, mixes, ignored=(), examine=None):
        """`examine(folder, seen)` gives an image's fault. No image is examined twice."""
        examine = examine or history.job.fault_in_rerun
        tried = set()
        for number, disk in history.replay(ignored):
            if number not in numbers:
                continue
            self.points += 1
            call = history.points[number].call
            place = f"point {number}, before {call.kind}"
            seen = published_in(disk.image(all_kept))
            if call.name == "exit" and published_in(disk.image(all_dropped)) != seen:
                yield f"{place}: the job has ended, and its output is not durable"
            for name, image in self.images_at(disk, number, mixes):
                key = hash((tuple(image.items()), tuple(seen)))
                if key not in tried and (fault := self.try_image(examine, image, seen)):
                    yield f"{place}, {name}: {fault}"
                tried.add(key)

    def images_at(self, disk, number, mixes):
        yield "all dropped", disk.image(all_dropped)
        yield "all kept", disk.image(all_kept)
        for mix in range(mixes):
            yield f"mix {mix}", disk.image(mixed(random.Random(f"{self.seed} {number} {mix}")))

    def try_image(self, examine, image, seen):
        self.images += 1
        shutil.rmtree(self.folder, ignore_errors=True)
        write_image(image, self.folder)
        return examine(self.folder, seen)
