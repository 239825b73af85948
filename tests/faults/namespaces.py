"""Hosts of our own: network namespaces that reach one another and nothing else."""

import ctypes
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.processes import system_program

CLONE_NEWNET = 0x40000000


def may_unshare(option):
    program = shutil.which("unshare")
    return bool(program) and not subprocess.run([program, option, "true"]).returncode


class Host:
    def __init__(self, pid):
        self.pid = pid

    def command(self, *arguments):
        return ["nsenter", f"--net=/proc/{self.pid}/ns/net", *map(str, arguments)]

    def ip(self, *lines):
        command = self.command(system_program("ip"), "-batch", "-")
        subprocess.run(command, input="\n".join(lines), text=True, check=True)

    def enter(self):
        """Move the calling thread here."""
        with Path(f"/proc/{self.pid}/ns/net").open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0


@contextmanager
def host():
    """The namespace lasts as long as a `cat` in it, which ends with us."""
    holder = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield Host(process.pid)


def link(hub, spoke, number):
    """Gives the hub's address on the new cable, and the spoke's."""
    near, far = f"10.0.{number}.1", f"10.0.{number}.2"
    hub.ip(
        f"link add to{number} type veth peer name eth0 netns {spoke.pid}",
        f"address add {near}/24 dev to{number}",
        f"link set to{number} up",
    )
    spoke.ip(f"address add {far}/24 dev eth0", "link set eth0 up")
    return near, far
