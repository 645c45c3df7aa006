"""A cluster file of nodes on the loopback address, and running them."""
import socket
from contextlib import ExitStack

from restarts import HOPPING, SLOWLY, STATE, Run


class Nodes(dict):
    """Runs, by the names of their nodes."""

    def finish(self, status=0):
        for run in self.values():
            run.finish(status)
        return self

    def stop(self):
        next(iter(self.values())).stop()
        return self.finish()

    def kill(self):
        for run in self.values():
            run.kill()

    def log(self):
        return "".join(run.log() for run in self.values())


class Cluster(ExitStack):
    """It lists a, b and c at first. A port that is bound but not listening stays free."""

    def __init__(self, weir):
        super().__init__()
        self.weir, self.ports, self.sql = weir, {}, HOPPING
        self.is_separate = False
        weir.write("secret", "known to the nodes of this test")
        self.list("abc")

    def port(self, name):
        if name not in self.ports:
            holder = self.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
            self.ports[name] = holder.getsockname()[1]
        return self.ports[name]

    def list(self, names, leaving=""):
        lines = [f"secret-file {self.weir.dir}/secret", "heartbeat-timeout 1s"]
        for name in names:
            lines.append(
                f"node {name} 127.0.0.1:{self.port(name)}" + " leaving" * (name in leaving)
            )
        self.weir.write("cluster", "\n".join(lines))

    def separate_hosts(self):
        """Each node then works in a folder of its name, and only `in` is shared."""
        self.is_separate = True

    def home(self, name):
        if not self.is_separate:
            return self.weir.dir
        home = self.weir.dir / name
        home.mkdir(exist_ok=True)
        if not (home / "in").exists():
            (home / "in").symlink_to("../in")
        return home

    def committed(self):
        files = self.weir.dir.glob("*/out/part-*")
        return sorted(line for file in files for line in file.read_text().splitlines())

    def start(self, name, *flags):
        cluster = ("--cluster", self.weir.dir / "cluster", "--node", name)
        return Run(self.weir, self.sql, *STATE, *cluster, *flags, cwd=self.home(name))

    def start_all(self, names, *flags):
        return Nodes({name: self.start(name, *flags) for name in names})

    def run_a_while(self, names, *flags):
        nodes = self.start_all(names, *SLOWLY, *flags)
        nodes[names[0]].wait_for_output()
        return nodes
