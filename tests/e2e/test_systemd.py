"""The systemd unit, as `meson install` leaves it."""
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from restarts import TUMBLING, assert_complete
from servers import find


def only(folder, pattern):
    (path,) = folder.glob(pattern)
    return path


@pytest.fixture
def installed(weir):
    """The unit's text and the example's. Its program is the one that was installed with it."""
    root, build = weir.dir / "root", Path(weir.program).parent
    install = [find("meson"), "install", "-C", build, "--no-rebuild", "--destdir", root]
    subprocess.run(install, check=True, capture_output=True)
    unit = only(root, "**/lib/systemd/system/weir@.service").read_text()
    example = only(root, "**/share/weir/example.env").read_text()
    return unit.replace("ExecStart=", f"ExecStart={root}"), example


def test_systemd_finds_nothing_wrong(weir, installed):
    path = weir.write("weir@.service", installed[0])
    verify = [find("systemd-analyze"), "verify", "--recursive-errors=no", path]
    done = subprocess.run(verify, capture_output=True, text=True)
    assert done.returncode == 0 and "weir" not in done.stdout + done.stderr


def test_its_command_runs_a_node_with_the_options_of_the_example(weir, installed, events):
    unit, example = installed
    settings = dict(re.findall(r"^(\w+)=(.*)", example, re.M))
    command = re.search(r"^ExecStart=(.*)", unit, re.M)[1]
    assert set(re.findall(r"\$\{?(\w+)", command)) == set(settings)
    weir.write(settings["JOB"][1:], TUMBLING)
    weir.write(settings["CLUSTER"][1:], "node alpha 127.0.0.1:7400")
    words = re.sub(r"\$\{?(\w+)\}?", lambda name: settings[name[1]].lstrip("/"), command)
    weir.program, *words = shlex.split(words)
    weir.command(*words, env={"WEIR_SECRET": "any"})
    assert_complete(weir, events.answers[TUMBLING])
