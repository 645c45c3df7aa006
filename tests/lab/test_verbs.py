"""The programs of tests/net, whose verbs cases skip on a host with no RDMA device."""
import re
import shlex

import pytest
from guests import BUILD, Command, Guest, Lab

pytestmark = pytest.mark.lab


def start(guest: Guest, name: str, variant: str, crash: str = "never") -> Command:
    program = shlex.quote(str(BUILD / f"tests/test_net_{name}"))
    return guest.start(
        f"WEIR_TEST_RDMA_HOST={guest.address} WEIR_TEST_ONLY={variant} WEIR_TEST_CRASH={crash} "
        + program
    )


def assert_passes(command: Command) -> None:
    assert command.wait() == 0, command.output
    assert re.search(r"\[  PASSED  \] [1-9]", command.output)
    assert "SKIPPED" not in command.output


def test_nodes_that_share_a_guest(lab: Lab) -> None:
    threads = start(lab.guests[0], "mesh", "verbs")
    processes = start(lab.guests[1], "processes", "verbs")
    assert_passes(threads)
    assert_passes(processes)


def test_only_the_peer_can_write_into_a_ring(lab: Lab) -> None:
    assert_passes(start(lab.guests[0], "fencing", "verbs"))


def test_the_choice_of_transport_beside_an_rdma_device(lab: Lab) -> None:
    assert_passes(start(lab.guests[0], "transport", "tcp"))


def test_a_machine_that_vanishes_is_lost_and_rejoins(lab: Lab) -> None:
    survivor, victim = lab.guests
    surviving = start(survivor, "guests", "auto")
    for moment in ("streaming", "joining"):
        doomed = start(victim, "guests", "auto", crash=moment)
        victim.await_boot(running=[surviving, doomed])
    assert_passes(start(victim, "guests", "auto"))
    assert_passes(surviving)
