from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from app.collect.intake import Intake
from app.collect.refusals import Outcome
from tests.beacons import beacon, receive

TOKEN = "a token for monitoring"


def samples(client):
    reply = client.get("/metrics")
    assert reply.status_code == 200
    return {
        (sample.name.removeprefix("readgauge_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(reply.text)
        for sample in family.samples
    }


def test_processes_add_up_and_a_site_sees_only_its_own(
    api, conn, site, other_site, client, configure
):
    for seconds in (0.002, 0.2):
        process = Intake(commits=[seconds])
        for site_id in (site.id, other_site.id):
            process.count(site_id, Outcome.ACCEPTED)
        process.count(site.id, Outcome.BOT)
        process.count(0, Outcome.UNKNOWN_SITE, host="third.example")
        process.save(conn)
    receive(site, beacon())

    own = samples(client)
    assert own["beacons_accepted_total", "news.example"] == 2
    assert own["beacons_refused_total", "bot", "news.example"] == 2
    assert [own["commit_seconds_bucket", le] for le in ("0.001", "0.1", "+Inf")] == [0, 1, 2]
    assert own["beacons_waiting", "news.example"] == 1
    assert own["lag_seconds", "news.example"] > 0
    assert own["jobs", "failed"] == own["workers",] == 0
    assert not any("other.example" in key or "" in key for key in own)

    configure(metrics_token=TOKEN)
    monitor = TestClient(api, headers={"Authorization": f"Bearer {TOKEN}"})
    assert samples(monitor)["beacons_accepted_total", "other.example"] == 2
    assert samples(monitor)["beacons_refused_total", "", "unknown_site"] == 2
    assert monitor.get("/articles").status_code == 401


def test_metrics_need_a_credential(api, site, client_as, configure):
    configure(metrics_token=TOKEN)
    assert TestClient(api).get("/metrics").status_code == 401
    assert TestClient(api).get("/metrics", headers={"Authorization": "Bearer x"}).status_code == 401
    assert client_as(site, "viewer").get("/metrics").status_code == 403
