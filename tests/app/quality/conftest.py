import csv
import io

import pytest

from tests.app.quality.study import simulated_study


@pytest.fixture
def upload(client):
    def send(kind, content, **options):
        reply = client.post(f"/imports/{kind}", content=content, params=options)
        assert reply.status_code == 200, reply.text
        return reply.json()

    return send


@pytest.fixture
def get(client):
    def fetch(path, **parameters):
        reply = client.get(path, params=parameters)
        assert reply.status_code == 200, reply.text
        return reply.json()

    return fetch


@pytest.fixture
def study(upload):
    frame = simulated_study()
    upload("readings", frame.to_csv(index=False))
    return frame


@pytest.fixture
def feedback(command, site):
    def export(*options):
        text = command("export", "feedback", "--site", site.domain, *options)
        return list(csv.DictReader(io.StringIO(text)))

    return export
