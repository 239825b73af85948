import json
import os
import time

import numpy as np
import pytest
from joblib import Parallel, delayed

from app.base.errors import Unavailable
from app.training.cluster import parallel
from tests.dask_cluster import dask_cluster
from tests.models_core.engagement.simulated import simulate
from tests.processes import free_port, wait_for


def test_cross_validation_gives_the_local_result_though_a_worker_is_killed(
    command, site, conn, configure, tmp_path
):
    def train():
        scores = json.loads(command("train", "engagement", "--site", site.domain, "--json"))
        held_out = conn.execute("SELECT * FROM held_out_predictions ORDER BY 1").fetchall()
        return scores["version"], scores["scores"], held_out

    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, simulate(50, 60))))
    for kind in ("articles", "history"):
        command("import", kind, tmp_path / "rows.jsonl", "--site", site.domain)
    _, *local = train()
    with dask_cluster() as cluster:
        configure(dask_scheduler=cluster.address)
        with cluster.losing_a_worker():
            assert train() == (2, *local)
        wait_for(lambda: len(cluster.client.nthreads()) == 1)


def test_a_task_outlives_its_worker_and_every_other_fault_is_told(configure, monkeypatch):
    def slow_sum(values):
        time.sleep(0.3)
        return values.sum()

    def run(task, *arguments):
        with parallel():
            return Parallel()(delayed(task)(*arguments) for _ in range(4))

    with dask_cluster() as cluster:
        configure(dask_scheduler=cluster.address)
        with cluster.losing_a_worker():
            assert run(slow_sum, np.ones(100_000)) == [100_000] * 4
        with pytest.raises(ValueError, match="invalid literal"):
            run(int, "one")
        with pytest.raises(Unavailable, match="could not finish"), monkeypatch.context() as patch:
            patch.setattr("app.training.dask_backend.CONNECT_SECONDS", 5)
            scheduler = cluster.scheduler.process.pid
            run(lambda: (os.kill(scheduler, 9), time.sleep(1)))


def test_a_scheduler_that_is_missing_or_has_no_worker_is_named(configure, monkeypatch):
    monkeypatch.setattr("app.training.dask_backend.WORKER_SECONDS", 0.1)
    configure(dask_scheduler=f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(Unavailable, match="cannot be reached"), monkeypatch.context() as patch:
        patch.setattr("app.training.dask_backend.CONNECT_SECONDS", 0.5)
        with parallel():
            pass
    with dask_cluster(n_workers=0) as cluster:
        configure(dask_scheduler=cluster.address)
        with pytest.raises(Unavailable, match="has no worker"), parallel():
            pass
