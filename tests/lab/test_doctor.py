"""`weir doctor` on soft-RoCE and DAX. Its fixes are run, to see that they help."""
import re
import shlex
from collections.abc import Iterator

import pytest
from guests import WEIR, Guest, Lab

pytestmark = pytest.mark.lab

DOCTOR = f"WEIR_SECRET=long-enough-for-a-lab {shlex.quote(str(WEIR))} doctor"
CLUSTER = '--cluster "$SHARE/doctor.conf" --wait 120s'


@pytest.fixture
def guest(lab: Lab) -> Iterator[Guest]:
    nodes = [f"node guest-{guest.index} {guest.address}:7450" for guest in lab.guests]
    (lab.share / "doctor.conf").write_text("\n".join([*nodes, "heartbeat-timeout 60s"]))
    yield lab.guests[0]
    lab.guests[0].run("ip link set eth0 mtu 4200 up && tools/rxe-setup eth0")


def apply_fix(guest: Guest, said: str, finding: str) -> None:
    fix = re.search(f"{finding}.*\n +fix: (.*)", said)
    assert fix, said
    guest.run('sudo() { "$@"; }; ' + fix[1])


def test_links_are_measured_and_called_soft_roce(lab: Lab, guest: Guest) -> None:
    commands = [
        each.start(f"{DOCTOR} {CLUSTER} --node guest-{each.index} --state /pmem/new")
        for each in lab.guests
    ]
    for command in commands:
        assert command.wait() == 0, command.output
        assert "rxe0/1 is active: soft-RoCE" in command.output
        assert "/pmem/new is on DAX" in command.output
        assert re.search(r"ok +link +guest-0 to guest-1 .*soft-RoCE, not RDMA", command.output)
        assert "0 problems, 0 warnings" in command.output


def test_a_user_who_cannot_lock_the_rings(lab: Lab, guest: Guest) -> None:
    peer = lab.guests[1].start(f"{DOCTOR} {CLUSTER} --node guest-1")
    limited = "setpriv --bounding-set=-ipc_lock prlimit --memlock=65536:unlimited env"
    said = guest.run(f"{limited} {DOCTOR} {CLUSTER} --node guest-0", 1)
    assert re.search("problem +memlock .*\n +fix: ulimit -l unlimited", said)
    assert re.search("problem +links .*cannot lock memory", said)
    assert peer.wait() == 1


def test_the_fixes_bring_rdma_back(guest: Guest) -> None:
    verbs = f"{DOCTOR} --transport verbs"
    guest.run("rdma link delete rxe0 && rmmod rdma_rxe && ip link set eth0 mtu 1500")
    apply_fix(guest, guest.run(verbs, 1), "no RDMA device")
    guest.run("ip link set eth0 down")
    apply_fix(guest, guest.run(verbs, 1), "rxe0/1 is down")
    apply_fix(guest, guest.run(verbs), "MTU 1500")
    assert "0 problems, 0 warnings" in guest.run(verbs)


def test_the_fix_brings_dax_back(guest: Guest) -> None:
    guest.run("umount /pmem && mount /dev/pmem0 /pmem")
    try:
        said = guest.run(f"{DOCTOR} --state /pmem")
        assert "not DAX" in said
        apply_fix(guest, said, "without dax=always")
        assert "/pmem is on DAX" in guest.run(f"{DOCTOR} --state /pmem")
    finally:
        guest.run("umount /pmem && mount -o dax /dev/pmem0 /pmem")
