"""Three collectors and three workers, on hosts of their own, behind PgBouncer."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict

from app.base.database import connect, one
from app.base.job_recovery import running_workers
from benchmarks.faults.audit import audit
from benchmarks.faults.ledger import Ledger
from benchmarks.faults.relay import relay_to
from benchmarks.load.installation import create_site
from benchmarks.load.sender import send
from benchmarks.load.traffic import Traffic
from tests.conftest import installation
from tests.faults.namespaces import host, link, may_unshare
from tests.processes import READGAUGE, running, system_program, wait_for

BEACONS = 3000


@contextmanager
def pgbouncer(hub, database_url):
    """It reaches PostgreSQL by the relay's Unix socket, which belongs to no network."""
    with relay_to(database_url) as relay:
        target = conninfo_to_dict(relay.url)
        folder = Path(target["host"])
        keys = [key for key in ("host", "port", "dbname", "user", "password") if key in target]
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\nreadgauge = {' '.join(f'{key}={target[key]}' for key in keys)}\n"
            "[pgbouncer]\nlisten_addr = 0.0.0.0\nlisten_port = 6432\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 6\nuser = nobody\n"
        )
        for path in (folder, *folder.iterdir()):
            shutil.chown(path, "nobody")
        with running(hub.command(system_program("pgbouncer"), folder / "pgbouncer.ini")) as bouncer:
            bouncer.says("process up")
            yield


def test_three_of_each_count_what_one_would(postgres, tmp_path):
    if os.geteuid() or not may_unshare("--net"):
        pytest.skip("needs root and network namespaces")
    with ExitStack() as stack:
        url = stack.enter_context(installation(postgres, "template0", tmp_path))
        hub = stack.enter_context(host())
        stack.enter_context(pgbouncer(hub, url))
        addresses, servers = [], []
        for number in range(3):
            spoke = stack.enter_context(host())
            near, far = link(hub, spoke, number)
            env = os.environ | {
                "DATABASE_URL": f"postgresql://anyone@{near}:6432/readgauge",
                "READGAUGE_DATA_DIR": str(tmp_path / far),
                "READGAUGE_FETCH_ARTICLES": "false",
                "READGAUGE_TRUSTED_PROXIES": near,
            }
            command = spoke.command(*READGAUGE, "serve", "--host", far)
            servers.append(stack.enter_context(running(command, env=env)))
            addresses.append(far)

        # They have all started on an empty database.
        for server in servers:
            server.says("The worker is running")
        assert sum("Creating an empty database" in server.output for server in servers) == 1
        token, conn = create_site(), stack.enter_context(connect(autocommit=True))
        wait_for(lambda: running_workers(conn) == 3)

        ledger = Ledger(Traffic(articles=10, readings=100).requests(100), seed=0)
        with ThreadPoolExecutor(1, initializer=hub.enter) as in_hub:
            in_hub.submit(
                send,
                8000,
                ledger,
                hosts=addresses,
                seconds=60,
                connections=30,
                rate=600,
                on_reply=ledger.on_reply,
                is_over=lambda: ledger.statuses[204] >= BEACONS,
            ).result()
        wait_for(lambda: one(conn, "SELECT count(*) FROM inbox").count == 0)
        for server in servers:
            server.process.terminate()
        assert [server.process.wait() for server in servers] == [0, 0, 0]

        assert ledger.statuses[204] >= BEACONS
        assert (
            one(conn, "SELECT sum(beacons) FROM intake WHERE outcome = 'accepted'").sum
            == (ledger.statuses[204])
        )
        assert [server.output for server in servers if "[error" in server.output] == []
        assert audit(ledger, token) == []
