import asyncio
import json
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from app.accounts.roles import Role
from app.accounts.tokens import create_token
from app.base.database import one
from app.base.private_postgres.cluster import Cluster
from tests.beacons import beacon
from tests.conftest import environment
from tests.processes import READGAUGE, has_ended, running, send, serving, wait_for


def output_of(*arguments):
    with running([*READGAUGE, *arguments]) as command:
        assert command.process.wait() == 0, command.output
        return command.output


def test_with_no_set_up_it_serves_and_outlives_a_restore_its_worker_and_its_database(tmp_path):
    cluster = Cluster(tmp_path / "postgres")
    with environment(DATABASE_URL=None, READGAUGE_DATA_DIR=tmp_path), serving() as server:
        assert server.says(r"one-time link: (\S+)/login/\w+\n")[1] == server.url
        assert "Creating an empty database" in server.output
        output_of("site", "add", "news.example")
        token = output_of("token", "create", "--site", "news.example").strip()

        def counted():
            reply = httpx.get(
                f"{server.url}/articles", headers={"Authorization": f"Bearer {token}"}, timeout=60
            )
            return reply.is_success and len(reply.json()["articles"])

        assert send(server.url, beacon(path="/1")) == 204
        wait_for(lambda: counted() == 1)

        output_of("backup", tmp_path / "backup")
        assert send(server.url, beacon(path="/after-the-backup")) == 204
        wait_for(lambda: counted() == 2)
        output_of("restore", tmp_path / "backup", "--force")
        assert counted() == 1
        assert "Traceback" not in server.output, server.output

        server.children("worker")[0].kill()
        wait_for(lambda: send(server.url, beacon(path="/2")) == 204)
        wait_for(lambda: counted() == 2)

        (worker,) = server.children("worker")
        os.kill(int((cluster.folder / "postmaster.pid").read_text().split()[0]), signal.SIGKILL)
        server.says("PostgreSQL has stopped")
        wait_for(lambda: send(server.url, beacon(path="/3")) == 204)
        wait_for(lambda: counted() == 3)
        assert server.children("worker") == [worker]

        server.process.kill()
        wait_for(lambda: has_ended(worker))
        assert not cluster.is_running()


def test_sigterm_loses_no_acknowledged_beacon_and_logs_no_address(conn, site, configure):
    configure(log_format="json")
    acknowledged = []

    def read_on(url):
        elsewhere = httpx.HTTPTransport(local_address="127.0.0.77")
        with suppress(httpx.TransportError), httpx.Client(transport=elsewhere) as client:
            for _ in range(5000):
                acknowledged.append(send(url, beacon(end=0), client))

    with serving("--workers", "2") as server, ThreadPoolExecutor(4) as readers:
        for _ in range(4):
            readers.submit(read_on, server.url)
        server.says("The worker is running")
        wait_for(lambda: len(acknowledged) > 100)
        children = server.children("web") + server.children("worker")
        server.process.terminate()
        assert server.process.wait() == 0
        output = server.output

    assert len(children) == 2
    assert all(map(has_ended, children))
    tables = ("inbox", "open_views", "views")
    stored = sum(one(conn, f"SELECT count(*) FROM {table}").count for table in tables)
    assert Counter(acknowledged) == {204: stored}
    assert one(conn, "SELECT sum(beacons) FROM intake").sum == stored
    assert "127.0.0.77" not in output
    logged = [json.loads(line) for line in output.splitlines()[2:]]
    assert logged
    assert [entry for entry in logged if entry["level"] != "info"] == []


def test_two_hundred_requests_at_once_queue(conn, site):
    headers = {"Authorization": f"Bearer {create_token(conn, site, Role.VIEWER)}"}

    async def burst(url):
        limits = httpx.Limits(max_connections=200)
        async with httpx.AsyncClient(headers=headers, limits=limits, timeout=60) as client:
            return await asyncio.gather(*(client.get(f"{url}/site") for _ in range(200)))

    with serving("--no-worker") as server:
        replies = asyncio.run(burst(server.url))
        assert psutil.Process(server.process.pid).children() == []
    assert Counter(reply.status_code for reply in replies) == {200: 200}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP], ids=["Ctrl-C", "hang-up"])
def test_the_terminal_ends_every_process(tmp_path, number):
    with (
        environment(DATABASE_URL=None, READGAUGE_DATA_DIR=tmp_path),
        serving(
            start_new_session=True, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
        ) as server,
    ):
        server.says("The worker is running")
        (worker,) = server.children("worker")
        os.killpg(server.process.pid, number)
        assert server.process.wait() == 0
        assert "Traceback" not in server.output
    assert has_ended(worker)
    assert not Cluster(tmp_path / "postgres").is_running()
