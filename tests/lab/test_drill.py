"""`weir drill` with its nodes on different machines, over RDMA and persistent memory."""
import re
import shlex
from pathlib import Path

import pytest
from guests import WEIR, Lab, boot_lab

pytestmark = pytest.mark.lab


def drill(lab: Lab, options: str) -> str:
    """The timeline of a drill that passed, and left nothing on the guests."""
    # An emulated CPU would spend most of the test on optimising.
    compiler = lab.share / "quick-cc"
    compiler.write_text('#!/bin/sh\nexec cc "$@" -O0\n')
    compiler.chmod(0o755)
    line = (
        f'WEIR={shlex.quote(str(WEIR))} WEIR_CC="$SHARE/quick-cc" XDG_CACHE_HOME=/tmp/drill-cache '
        "tools/drill/in-lab "
        "tools/drill/jobs/tumbling.sql -D flights=examples/data/flights.csv "
        f"{options}"
    )
    commands = [guest.start(line) for guest in lab.guests]
    director = commands[0]
    while director.status is None:  # on a busy host it is slow, so each line renews the patience
        seen = director.output
        lab.wait_until(lambda: director.status is not None or director.output != seen, "the drill")
    assert {command.wait() for command in commands} == {0}, director.output

    timeline = director.output
    assert "373 out" in timeline and f"on {len(lab.guests)} nodes over verbs" in timeline
    assert "drills: 1 passed, 0 failed, 0 incomplete" in timeline
    for guest in lab.guests:
        assert "weir-drill" not in guest.run("ls /pmem")
    return timeline


def test_a_drill_spans_the_guests(lab: Lab) -> None:
    timeline = drill(lab, "--seed 2 --faults kill-commit,damage-page")
    assert "kill-commit: node-" in timeline and "turning to the replicas" in timeline


def test_three_guests_lose_one_disk_after_another(tmp_path: Path) -> None:
    with boot_lab(tmp_path, 3) as lab:
        timeline = drill(lab, "--seed 4 --faults lose-disk --snapshot-every 1s")
    print(timeline)
    assert len(set(re.findall(r"rebuilding on (node-\d)", timeline))) >= 2
    assert re.search(r"copies are rebuilt.*is killed next.*copies are rebuilt", timeline, re.S)
