"""`weir drill` with its nodes on different machines, over RDMA and persistent memory."""
import shlex

import pytest
from guests import WEIR, Lab

pytestmark = pytest.mark.lab


def test_a_drill_spans_the_guests_and_leaves_nothing_on_them(lab: Lab) -> None:
    # An emulated CPU would spend most of the test on optimising.
    compiler = lab.share / "quick-cc"
    compiler.write_text('#!/bin/sh\nexec cc "$@" -O0\n')
    compiler.chmod(0o755)
    drill = (
        f'WEIR={shlex.quote(str(WEIR))} WEIR_CC="$SHARE/quick-cc" XDG_CACHE_HOME=/tmp/drill-cache '
        "tools/drill/in-lab "
        "tools/drill/jobs/tumbling.sql -D flights=examples/data/flights.csv "
        "--seed 2 --faults kill-commit,damage-page"
    )
    commands = [guest.start(drill) for guest in lab.guests]
    assert [command.wait() for command in commands] == [0, 0]

    timeline = commands[0].output
    assert "373 out" in timeline and "on 2 nodes over verbs" in timeline
    assert "kill-commit: node-" in timeline and "turning to the replicas" in timeline
    assert "drills: 1 passed, 0 failed, 0 incomplete" in timeline
    for guest in lab.guests:
        assert "weir-drill" not in guest.run("ls /pmem")
