"""Runs of the job in one folder, recorded."""
from .disk import Disk
from .job import AT_ONCE, SLOWLY
from .recorder import Recorder
from .tap import Call


def is_publishing(call):
    return call.name == "rename" and call.path.startswith("out/")


def first_snapshot(history):
    return history.numbers_of(lambda call: "/pages" in call.path)[0]


class History(Recorder):
    def __init__(self, job, folder):
        super().__init__(folder)
        self.job = job

    @property
    def calls(self):
        return [point.call for point in self.points]

    def numbers_of(self, is_wanted):
        return [number for number, call in enumerate(self.calls) if is_wanted(call)]

    def record(self, tap, stop_when=None, kill_when=None):
        """The conditions are asked before each call. Returns what the command said."""
        with tap:
            for call in tap:
                if kill_when and kill_when(call):
                    return None
                self.note(call)
                if stop_when and stop_when(call):
                    tap.stop()
                    stop_when = None
        assert tap.status == 0, tap.messages
        self.note(Call("exit"))
        return tap.messages

    def run_slowly(self, files, *flags, after=lambda: True):
        """Stops the job when it has published that many files since `after()` came true."""
        counted = []

        def has_enough(call):
            counted.extend([call] if is_publishing(call) and after() else [])
            return len(counted) == files

        return self.record(self.job.tap(self.folder, *SLOWLY, *flags), stop_when=has_enough)

    def run_to_the_end(self, *flags):
        self.record(self.job.tap(self.folder, *AT_ONCE, *flags))

    def replay(self, ignored=()):
        """Gives the number of each point, and the disk there. `ignored` calls have no effect."""
        mapped = {point.call.inode for point in self.points if point.call.name == "flush"}
        disk = Disk(self.root, self.start, lambda inode: self.job.dax and inode in mapped)
        for number, point in enumerate(self.points):
            disk.change(point.changes)
            yield number, disk
            if number not in ignored:
                disk.obey(point.call)
