"""What else may have happened when the power is back. A sequel gives the fault of an image."""
import itertools
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from .job import AT_ONCE


def names_of(job):
    return [f"node-{number}" for number in range(job.nodes)]


def lose(folder, name):
    if (folder / "state" / name).exists():
        shutil.rmtree(folder / "state" / name)


def told(what, fault):
    return fault and f"{what}: {fault}"


def as_it_is(job):
    return lambda folder, seen: told(f"on {job.nodes} nodes", job.fault_in_rerun(folder, seen))


def with_disk_lost(job, name):
    def sequel(folder, seen):
        lose(folder, name)
        return told(f"{name}'s disk lost", as_it_is(job.but(may_rebuild=True))(folder, seen))

    return sequel


def with_each_disk_lost(job):
    return [with_disk_lost(job, name) for name in names_of(job)]


@contextmanager
def cluster_file(folder, names):
    """A port that is bound but not listening stays free for its node."""
    (folder / "secret").write_text("known to the nodes of this test")
    lines = [f"secret-file {folder / 'secret'}", "heartbeat-timeout 60s"]
    with ExitStack() as stack:
        for name in names:
            holder = stack.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
            lines.append(f"node {name} 127.0.0.1:{holder.getsockname()[1]}")
        (folder / "cluster").write_text("\n".join(lines))
        yield folder / "cluster"


def without_node(job, name):
    """It takes a cluster file, since --nodes can leave out only the last node."""
    others = [other for other in names_of(job) if other != name]
    member = job.but(nodes=1, may_rebuild=True)

    def sequel(folder, seen):
        lose(folder, name)
        with cluster_file(folder, others) as file, ThreadPoolExecutor(len(others)) as pool:
            flags = (*AT_ONCE, "--cluster", file, "--node")
            runs = list(pool.map(lambda other: member.run(folder, *flags, other), others))
        return told(f"without {name}", member.fault_after(runs, folder, seen))

    return sequel


def in_turn(sequels, rng):
    """Each image gets the next one."""
    turns = itertools.cycle(rng.sample(sequels, len(sequels)))
    return lambda folder, seen: next(turns)(folder, seen)
