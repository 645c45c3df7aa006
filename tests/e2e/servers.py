"""Real servers from Debian, which a test starts in a folder of its own and stops again."""
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

PATIENCE = 120  # seconds; only a failing test waits this long
UNPACKED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "weir-servers")
PLACES = [UNPACKED / "usr/sbin", UNPACKED / "usr/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"]


def find(name):
    """The path of a program that `tools/dev test` has unpacked, or that is installed."""
    places = os.pathsep.join(map(str, PLACES))
    path = shutil.which(name, path=places) or shutil.which(f"{name}-wlm", path=places)
    return path or pytest.skip(f"there is no {name}; `tools/dev test` fetches it")


def wait_until(condition, explain=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def hold_port(host="127.0.0.1"):
    """A socket that keeps a port from others, but lets a server with SO_REUSEADDR listen on it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((host, 0))
    return holder


class Server:
    def __init__(self, log, words, **popen):
        self.log_path = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                list(map(str, words)), stdin=subprocess.DEVNULL, stdout=file, stderr=file, **popen
            )

    def log(self):
        return self.log_path.read_text()

    def wait_for(self, condition):
        wait_until(lambda: condition() or self.process.poll() is not None, self.log)
        assert self.process.poll() is None, self.log()

    def stop(self):
        self.process.kill()
        self.process.wait()
