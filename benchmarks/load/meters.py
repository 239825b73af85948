"""What the processes and tables of an installation use."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from app.base.database import one, transaction

MB = 1e6
QUEUE_TABLES = "^(inbox_.|open_views)$"


class Cpu:
    """CPU time from now on. Unlike a rate, it says much the same on a busy machine."""

    def __init__(self, server_pid: int) -> None:
        self._server = psutil.Process(server_pid)
        with transaction() as conn:
            backend = psutil.Process(one(conn, "SELECT pg_backend_pid()")[0])
            self._postgres = psutil.Process(backend.ppid())
        self._before = self._seconds()

    def used(self) -> Counter[str]:
        return self._seconds() - self._before

    def each_of(self, beacons: int) -> str:
        used = self.used()
        parts = ", ".join(f"{name} {seconds / beacons * 1e6:.0f}" for name, seconds in used.items())
        return f"CPU for a beacon: {used.total() / beacons * 1e6:.0f} µs ({parts})"

    def _seconds(self) -> Counter[str]:
        groups = {
            "web": [self._server],
            "worker": self._server.children(),
            "PostgreSQL": [self._postgres, *self._postgres.children()],
            "sender": [psutil.Process()],
        }
        seconds: Counter[str] = Counter()
        for name, processes in groups.items():
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    # The third and fourth are those of children that have ended.
                    seconds[name] += sum(process.cpu_times()[: 4 if name == "PostgreSQL" else 2])
        return seconds


def memory_mb(pid: int) -> float:
    server = psutil.Process(pid)
    return sum(process.memory_info().rss for process in (server, *server.children())) / MB


def take_peak_mb(pid: int) -> float:
    """The peak since the last call."""
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return int(peak) * 1024 / MB


def table_bytes(pattern: str) -> Counter[str]:
    """With their indexes."""
    with transaction() as conn:
        query = """SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables
                   WHERE relname ~ %s"""
        return Counter(dict(conn.execute(query, [pattern]).fetchall()))


def wal_bytes() -> int:
    with transaction() as conn:
        return int(one(conn, "SELECT pg_current_wal_lsn() - '0/0'")[0])
