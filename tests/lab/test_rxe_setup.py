"""tools/rxe-setup, on a kernel that has soft-RoCE."""
from collections.abc import Iterator

import pytest
from guests import Guest, Lab

pytestmark = pytest.mark.lab


@pytest.fixture
def guest(lab: Lab) -> Iterator[Guest]:
    """A machine with no RDMA device, and without the driver loaded."""
    guest = lab.guests[0]
    guest.run("rdma link delete rxe0; rmmod rdma_rxe")
    yield guest
    guest.run("tools/rxe-setup eth0")  # the later tests run on this device


def devices(guest: Guest) -> list[str]:
    return guest.run("ls /sys/class/infiniband").split()


def test_adding_and_removing_can_be_repeated(guest: Guest) -> None:
    for _ in range(2):
        said = guest.run("tools/rxe-setup eth0")
        assert "eth0 has the soft-RoCE device rxe0" in said
        assert f"the address {guest.address}" in said
        assert devices(guest) == ["rxe0"]
    assert "state ACTIVE" in guest.run("rdma link show rxe0/1")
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
