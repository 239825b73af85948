"""A reader in Chromium, a real server and its worker, and the command line."""

import csv
import io
from contextlib import closing

import pytest

from app.accounts.sites import add_site
from app.base.database import transaction
from tests.app.quality.study import simulated_study
from tests.processes import serving, wait_for
from tests.tracker import pages
from tests.tracker.extras import open_with_extra
from tests.tracker.reader import Reader, launch_chromium
from tests.tracker.site import Site

SITE = ("--site", "localhost")
FRONT = "".join(
    f'<article style="height: 150px"><h2><a href="/news/{name}-report-2026">'
    f"What the {name} report says about the winter</a></h2></article>"
    for name in ("school", "harbour", "bridge", "market")
)


def test_from_a_teaser_through_a_click_a_reading_and_a_survey_to_the_exported_row(
    command, client_as, tmp_path
):
    with transaction() as conn:
        site = add_site(conn, "localhost")
    simulated_study().to_csv(tmp_path / "study.csv", index=False)
    command("import", "readings", tmp_path / "study.csv", *SITE)
    command("train", "quality", *SITE)

    def answered_rows():
        rows = csv.DictReader(io.StringIO(command("export", "feedback", *SITE)))
        return [row for row in rows if row["title_consistency"] and row["position"]]

    with serving() as server, closing(Site()) as news, launch_chromium() as chromium:
        tag = pages.tag('data-survey="1"', origin=server.url)
        news.add("/news/harbour-report-2026", pages.document(script=tag))
        reader = Reader(chromium)
        open_with_extra(reader, news.add("/", pages.document(FRONT, script=tag)), "teasers")
        reader.wait(3)
        with reader.page.expect_navigation():
            reader.page.get_by_role("link", name="harbour").click()
        reader.await_extra("survey")
        reader.read((0, 6), (1200, 6), (2400, 6))
        for answer in ("4", "5 Excellent", "2"):
            reader.page.locator("readgauge-survey").get_by_role("button", name=answer).click()
        reader.leave()
        [row] = wait_for(answered_rows)

    assert (row["position"], row["imported"], row["model"]) == ("2", "0", "1")
    assert float(row["teaser_seconds"]) == pytest.approx(3, abs=0.2)
    assert float(row["dwell_seconds"]) == pytest.approx(18, abs=0.2)
    assert float(row["reading_ratio"]) == pytest.approx(2800 / 3000, abs=0.01)
    assert (row["after_read"], row["perceived_quality"], row["title_consistency"]) == (
        "4",
        "5",
        "2",
    )
    assert 0 < float(row["like_probability"]) < 1
    quality = client_as(site, "viewer").get(f"/articles/{row['article']}/quality").json()
    assert quality["article"]["url"].endswith("/news/harbour-report-2026")
    assert (quality["evidence"]["tracked"], quality["evidence"]["teasers"]["rate"]) == (1, 1)
