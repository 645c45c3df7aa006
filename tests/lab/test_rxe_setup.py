"""tools/rxe-setup, on a kernel that has soft-RoCE."""
import shlex
from collections.abc import Iterator

import pytest
from guests import BUILD, Guest, Lab

pytestmark = pytest.mark.lab


@pytest.fixture
def guest(lab: Lab) -> Iterator[Guest]:
    """A machine with no RDMA device, and without the driver loaded."""
    guest = lab.guests[0]
    guest.run("rdma link delete rxe0 && rmmod rdma_rxe")
    yield guest
    guest.run("tools/rxe-setup eth0")


def devices(guest: Guest) -> list[str]:
    return guest.run("ls /sys/class/infiniband").split()


def test_makes_a_device_that_carries_a_mesh(guest: Guest) -> None:
    said = guest.run("tools/rxe-setup eth0")
    assert "eth0 has the soft-RoCE device rxe0" in said
    assert f"the address {guest.address}" in said
    program = shlex.quote(str(BUILD / "tests/test_net_mesh"))
    tested = guest.run(f"WEIR_TEST_RDMA_HOST={guest.address} WEIR_TEST_ONLY=verbs {program}")
    assert "[       OK ] rings_of_any_size_carry_their_streams" in tested


def test_adding_and_removing_can_be_repeated(guest: Guest) -> None:
    for _ in range(2):
        assert "has the soft-RoCE device rxe0" in guest.run("tools/rxe-setup eth0")
        assert devices(guest) == ["rxe0"]
    for expected in ("removed rxe0 from eth0", "eth0 has no soft-RoCE device"):
        assert expected in guest.run("tools/rxe-setup --remove eth0")
        assert devices(guest) == []


@pytest.mark.parametrize(
    "command, status, reason",
    [
        ("tools/rxe-setup", 2, "usage:"),
        ("tools/rxe-setup eth9", 1, "there is no interface eth9"),
        ("tools/rxe-setup lo", 1, "not an Ethernet interface"),
        ("setpriv --reuid 65534 bash -s eth0 <tools/rxe-setup", 1, "needs root"),
        ("MODPROBE_OPTIONS='--dirname /nowhere' tools/rxe-setup eth0", 1, "cannot load rdma_rxe"),
    ],
    ids=["usage", "unknown interface", "loopback", "not root", "no driver"],
)
def test_refuses_and_changes_nothing(guest: Guest, command: str, status: int, reason: str) -> None:
    assert reason in guest.run(command, status)
    assert devices(guest) == []
