"""Runs a program that does not end by itself, and notes when its output comes."""
import fcntl
import os
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from process import BenchError, Command

PATIENCE_SECONDS = 300
PIPE_BYTES = 2**20
# The watcher shares the cores with what it times, so it does not wake for every line.
PAUSE_SECONDS = 0.02


class Ended(BenchError):
    """The program ended or hung before it had done what was wanted of it."""


class Watch:
    def __init__(self, command: Command, env: Mapping[str, str], messages: IO[str]) -> None:
        self.name = Path(command[0]).name
        self.messages = messages
        self.unfinished_line = b""
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=messages,
            start_new_session=True,  # so that kill() reaches its children too
        )
        assert self.process.stdout
        self.output = self.process.stdout
        fcntl.fcntl(self.output, fcntl.F_SETPIPE_SZ, PIPE_BYTES)

    def seconds(self) -> float:
        """Since just before the program was started."""
        return time.perf_counter() - self.started

    def read(self) -> tuple[float, list[bytes]]:
        """Waits for output. Returns its time and its whole lines."""
        if not select.select([self.output], [], [], PATIENCE_SECONDS)[0]:
            raise Ended(f"{self.name} printed nothing for {PATIENCE_SECONDS} s")
        data = os.read(self.output.fileno(), PIPE_BYTES)
        now = self.seconds()
        if not data:
            raise self.failure()
        *lines, self.unfinished_line = (self.unfinished_line + data).split(b"\n")
        time.sleep(PAUSE_SECONDS)
        return now, lines

    def has_said(self, words: str) -> bool:
        """On standard error. The program shares the file's position, so that must not move."""
        file = self.messages.fileno()
        return words.encode() in os.pread(file, os.fstat(file).st_size, 0)

    def failure(self) -> Ended:
        status = self.process.wait()
        self.messages.seek(0)
        return Ended(f"{self.name} ended with status {status}: {self.messages.read()[-2000:]}")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self) -> int:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        if not peak:
            raise self.failure()
        return int(peak[1]) * 1024

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise Ended(f"{self.name} did not stop in {PATIENCE_SECONDS} s") from None
        if self.process.returncode:
            raise self.failure()

    def kill(self) -> None:
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()  # the pipe closes once the children are gone too
        self.output.close()


@contextmanager
def watched(command: Command, env: Mapping[str, str]) -> Iterator[Watch]:
    """The program gets SIGKILL if it is still running at the end of the block."""
    with tempfile.TemporaryFile("w+", errors="replace") as messages:
        watch = Watch(command, env, messages)
        try:
            yield watch
        finally:
            watch.kill()
