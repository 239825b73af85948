"""What a command costs in time and memory."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """With its children's, without PostgreSQL's."""
    megabytes: float
    """The peak of its largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s of CPU, {self.megabytes:.0f} MB"


def run_command(command: Sequence[object]) -> Cost:
    """Ends the benchmark if the command fails."""
    # A child's peak memory starts at its parent's, so a small process stands between.
    words = list(map(str, command))
    ended = subprocess.run([sys.executable, "-IS", __file__, *words], capture_output=True)
    if ended.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{ended.stderr.decode()}")
    return Cost(*map(float, ended.stdout.split()))


if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
    sys.exit(bool(status))
