"""An sshd on a loopback port that lets this user in, with keys and a home folder of its own."""
import getpass
import os
import shlex
import subprocess

from servers import Server, find, hold_port

PASSED_ON = ("ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS")


class Sshd:
    def __init__(self, folder, cache):
        self.dir = folder
        self.holder, self.closed = hold_port(), hold_port()
        port = self.holder.getsockname()[1]
        for key in "host_key", "user_key":
            keygen = [find("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            subprocess.run(keygen, check=True)
        self.configure_server(port, cache)
        self.configure_client(port)
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", 0o755, exist_ok=True)  # the empty folder that it confines to
        words = [find("sshd"), "-D", "-e", "-f", folder / "sshd_config"]
        self.server = Server(folder / "log", words, env=self.accounts())
        self.server.wait_for(lambda: "Server listening" in self.server.log())
        self.launcher = shlex.join([find("ssh"), "-F", str(folder / "ssh_config")])

    def accounts(self):
        """Makes sshd see these users, so it needs no account and runs nobody's login scripts."""
        (self.dir / "passwd").write_text(
            f"{getpass.getuser()}:*:{os.getuid()}:{os.getgid()}::{self.dir}:/bin/sh\n"
            "sshd:*:65533:65533::/run/sshd:/bin/false\n"
        )
        return {
            "LD_PRELOAD": "libnss_wrapper.so",
            "NSS_WRAPPER_PASSWD": str(self.dir / "passwd"),
            "NSS_WRAPPER_GROUP": "/etc/group",
        }

    def configure_server(self, port, cache):
        env = {"XDG_CACHE_HOME": cache} | {n: os.environ[n] for n in PASSED_ON if n in os.environ}
        (self.dir / "sshd_config").write_text(
            f"""
            ListenAddress 127.0.0.1:{port}
            HostKey {self.dir}/host_key
            AuthorizedKeysFile {self.dir}/user_key.pub
            AuthenticationMethods publickey
            StrictModes no
            PidFile none
            SetEnv {" ".join(f'"{name}={value}"' for name, value in env.items())}
            """
        )

    def configure_client(self, port):
        """Every destination leads to this server, but for `down`, where nothing listens."""
        (self.dir / "known_hosts").write_text("test " + (self.dir / "host_key.pub").read_text())
        (self.dir / "ssh_config").write_text(
            f"""
            Host down
              Port {self.closed.getsockname()[1]}
            Host *
              HostName 127.0.0.1
              Port {port}
              HostKeyAlias test
              UserKnownHostsFile {self.dir}/known_hosts
              IdentityFile {self.dir}/user_key
              IdentityAgent none
              BatchMode yes
              KexAlgorithms curve25519-sha256
            """
        )

    def stop(self):
        self.server.stop()
        self.holder.close()
        self.closed.close()
