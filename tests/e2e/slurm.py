"""A Slurm cluster of three hosts, in namespaces where the only interface is the loopback.

Slurm's programs listen on every interface, and the hosts need names, so all of them run with a
network and an /etc/hosts of their own.
"""
import os
import subprocess

import pytest
from servers import PATIENCE, Server, find, wait_until

HOSTS = {"n08": "127.0.1.8", "n09": "127.0.1.9", "n10": "127.0.1.10"}
FAST_HOSTS = {f"{name}-ib": address.replace(".1.", ".2.") for name, address in HOSTS.items()}
RESERVED_PORTS = range(12000, 12100)


class Slurm:
    def __init__(self, folder):
        self.dir = folder
        self.servers = []
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}

    def start(self):
        self.make_namespaces()
        self.configure()
        self.start_munge()
        self.serve("slurmctld", find("slurmctld"), "-D", "-c")
        for host in HOSTS:
            (self.dir / host).mkdir()
            self.serve(host, find("slurmd"), "-D", "-N", host, "-d", find("slurmstepd"))
        self.wait_until_idle()

    def stop(self):
        for server in reversed(self.servers):
            server.stop()

    def make_namespaces(self):
        unshare = find("unshare"), "--net", "--mount", "--uts"
        if subprocess.run([*unshare, "true"], capture_output=True).returncode:
            pytest.skip("it takes root to give Slurm a network of its own")
        names = {"localhost": "127.0.0.1", **HOSTS, **FAST_HOSTS}
        (self.dir / "hosts").write_text("".join(f"{a} {name}\n" for name, a in names.items()))
        # Slurm resolves no name on a host whose only address is 127.0.0.1.
        script = f"""{find("ip")} link set lo up && {find("ip")} address add 127.0.0.2/8 dev lo &&
                     hostname localhost &&
                     mount --bind hosts /etc/hosts && echo ready && exec sleep infinity"""
        holder = Server(self.dir / "holder.log", [*unshare, "sh", "-c", script], cwd=self.dir)
        self.servers.append(holder)
        holder.wait_for(lambda: "ready" in holder.log())
        self.enter = find("nsenter"), "--net", "--mount", "--uts", f"--target={holder.process.pid}"

    def configure(self):
        cpus = os.cpu_count()
        nodes = [
            f"NodeName={name} NodeHostname=localhost NodeAddr={address} Port={7001 + number} "
            f"CPUs={cpus}"
            for number, (name, address) in enumerate(HOSTS.items())
        ]
        lines = f"""
            ClusterName=test
            SlurmctldHost=localhost
            SlurmUser=root
            AuthType=auth/munge
            AuthInfo=socket={self.dir}/munge.socket
            StateSaveLocation={self.dir}/controller
            SlurmctldPidFile={self.dir}/slurmctld.pid
            SlurmdPidFile={self.dir}/%n.pid
            SlurmdSpoolDir={self.dir}/%n
            SlurmdParameters=config_overrides
            SlurmctldSyslogDebug=quiet
            SlurmdSyslogDebug=quiet
            SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
            SelectType=select/linear
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/affinity
            MpiParams=ports={RESERVED_PORTS[0]}-{RESERVED_PORTS[-1]}
            MailProg=/bin/true
            MessageTimeout=60
            KillWait={PATIENCE}
            PartitionName=all Nodes=ALL Default=YES State=UP
        """
        (self.dir / "slurm.conf").write_text("\n".join(nodes) + lines)

    def start_munge(self):
        (self.dir / "munge.key").touch(0o600)
        (self.dir / "munge.key").write_bytes(os.urandom(64))
        files = [f"--{name}-file={self.dir}/munge.{name}" for name in ("key", "pid", "seed")]
        socket = self.dir / "munge.socket"
        munge = self.serve("munge", find("munged"), "-F", "--force", f"--socket={socket}", *files)
        munge.wait_for(socket.exists)

    def inside(self, folder):
        """The words to put before a command."""
        return *self.enter, "env", f"--chdir={folder}", *(f"{n}={v}" for n, v in self.env.items())

    def serve(self, name, *words):
        self.servers.append(Server(self.dir / f"{name}.log", [*self.inside(self.dir), *words]))
        return self.servers[-1]

    def ask(self, program, *words):
        words = [*self.inside(self.dir), find(program), *map(str, words)]
        return subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE).stdout

    def wait_until_idle(self):
        wait_until(
            lambda: self.ask("sinfo", "-hN", "-o", "%t").split() == ["idle"] * len(HOSTS),
            lambda: "".join(server.log() for server in self.servers),
        )

    def cancel_all(self):
        if jobs := self.ask("squeue", "-h", "-o", "%i").split():
            self.ask("scancel", "--signal=KILL", "--full", *jobs)
        self.wait_until_idle()
