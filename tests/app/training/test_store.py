from app.accounts.sites import add_site
from app.training import store


def read(files):
    return [files["weights"]]


def publish(conn, site, content, in_service=True):
    scores = {"r": 0.5, "undefined": float("nan")}
    return store.publish(conn, site, "toy", {"weights": content}, scores, in_service=in_service)


def test_a_version_is_loaded_once_and_a_new_one_is_noticed(conn, site):
    assert store.in_service(conn, site, "toy", read) is None
    publish(conn, site, b"\0one")
    first = store.in_service(conn, site, "toy", read)
    assert (first.version, first.model) == (1, [b"\0one"])
    assert first.scores == {"r": 0.5, "undefined": None}
    assert store.in_service(conn, site, "toy", read) is first
    publish(conn, site, b"two")
    assert store.in_service(conn, site, "toy", read).model == [b"two"]


def test_history_is_bounded_and_spares_the_model_in_service(conn, site):
    publish(conn, site, b"good")
    for _ in range(store.KEPT_VERSIONS + 5):
        publish(conn, site, b"worse", in_service=False)
    assert store.in_service(conn, site, "toy", read).model == [b"good"]
    assert len(store.list_models(conn, site)) == store.KEPT_VERSIONS + 1
    assert len(conn.execute("SELECT FROM model_files").fetchall()) == 1


def test_a_site_sees_only_its_own_models(conn, site, client_as):
    other = add_site(conn, "other.example")
    publish(conn, site, b"one")
    (model,) = client_as(site, "viewer").get("/models").json()["models"]
    assert (model["kind"], model["version"], model["in_service"]) == ("toy", 1, True)
    assert client_as(other, "viewer").get("/models").json()["models"] == []
    assert store.in_service(conn, other, "toy", read) is None
