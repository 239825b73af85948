import os
import tempfile
from pathlib import Path
from random import Random

import httpx
import pytest

from app.base.database import one
from app.base.errors import BadInput
from app.demo.history import MODELS, simulate_past
from app.demo.newsroom import publish_file
from tests.app.dashboard.browser import flaws, tab
from tests.app.dashboard.pages import pages_of
from tests.processes import READGAUGE, running, wait_for
from tests.tracker.conftest import chromium

__all__ = ["chromium"]


@pytest.fixture
def scratch():
    """The demo's own TMPDIR. `tmp_path` is too long for a socket, and closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def test_the_demo_is_complete_and_leaves_nothing_behind(conn, chromium, scratch):
    env = os.environ | {"TMPDIR": str(scratch)}
    with running([*READGAUGE, "demo", "--port", "0"], env=env) as demo:
        wait_for(lambda: "Dashboard" in demo.output or demo.process.poll(), 240)
        url = demo.says(r"Dashboard: (\S+)/ui")[1]
        assert list(scratch.glob("readgauge-demo-*"))
        with httpx.Client(base_url=url, timeout=60) as client, tab(chromium, url) as page:
            models = client.get("/models").json()["models"]
            assert {model["kind"] for model in models if model["in_service"]} == set(MODELS)
            days = client.get("/reports/series").json()["points"]
            assert len([day for day in days if day["views"]]) >= 30
            assert client.get("/quality/headlines").json()["headlines"]
            assert wait_for(lambda: client.get("/reports/live").json()["reading_now"])
            assert "Beacons are arriving" in client.get("/ui/settings/install").text

            page.goto("/news/")
            assert flaws(page) == []
            page.get_by_role("link", name="The night ferry is coming back").click()
            # The front page has a tracker too.
            page.wait_for_url("**/news/the-night-ferry-*")
            page.evaluate("readgauge('segment', 'me')")
            assert flaws(page) == []
            article_id = page.url.rpartition("/")[2]
            # While the page is still there: a beacon sent as it goes has no second try.
            with page.expect_response("**/collect"):
                page.evaluate("dispatchEvent(new Event('pagehide'))")
            mine = f"/articles/{article_id}/engagement?segment=me"
            wait_for(lambda: client.get(mine).json()["views"] == 1)
            assert client.get(mine).json()["paragraphs"][0]["seconds"] > 0

            for path in [*pages_of("admin", article_id), "/news/", f"/news/{article_id}"]:
                assert "simulated" in client.get(path).text, path
            assert client.get("/articles", headers={"Host": "other.example"}).status_code == 403
            foreign = {"Origin": "https://other.example"}
            assert client.post("/site/recompute", headers=foreign).status_code == 403
    assert demo.process.returncode == 0, demo.output
    assert not list(scratch.glob("readgauge-demo-*"))
    assert one(conn, "SELECT count(*) FROM sites").count == 0
    assert not Path(os.environ["READGAUGE_DATA_DIR"]).exists()


def test_readers_come_to_the_users_own_articles(conn, site, client, tmp_path):
    path = tmp_path / "own.csv"
    path.write_text(
        "id,url,title,html\n"
        "a/1,https://old.example/1,One,\"<p>First, <a href='/2'>a link</a>.</p><p>More.</p>\"\n"
        "2,https://old.example/2,Two,<p>The second text.</p>\n"
        "3,,No text,\n"
    )
    stories = publish_file(conn, site, Random(0), "https://news.example", path)
    simulate_past(site, Random(0), stories, 1500)
    assert [story.id for story in stories] == ["a/1", "2"]
    engagement = client.get("/articles/a%2F1/engagement").json()
    assert [paragraph["text"] for paragraph in engagement["paragraphs"]] == [
        "First, a link.",
        "More.",
    ]
    assert engagement["paragraphs"][1]["views"] == engagement["views"] > 100
    [link] = client.get("/articles/a%2F1/links").json()["links"]
    assert link["target"] == "2" and link["clicks"]


def test_a_file_without_texts_is_refused(conn, site, tmp_path):
    path = tmp_path / "titles.csv"
    path.write_text("id,title\n1,Only a title\n")
    with pytest.raises(BadInput, match="no article with a `text`"):
        publish_file(conn, site, Random(0), "https://news.example", path)
