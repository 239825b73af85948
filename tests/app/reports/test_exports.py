import csv
import io
import json

import pyarrow.parquet
import pytest

from tests.beacons import DEEP, SHALLOW, beacon, count


@pytest.fixture
def export(command, site, tmp_path):
    """Of a site with one article that was read, and one that was only imported."""
    file = tmp_path / "articles.jsonl"
    file.write_text(json.dumps({"id": "-7", "url": "/old", "title": "=1+1", "tags": ["@home"]}))
    command("import", "articles", file, "--site", site.domain)
    count(site, beacon(DEEP, id="a1", reader="+44"), beacon(SHALLOW, id="a1"), country="GB")
    return lambda name, *options: command("export", name, "--site", site.domain, *options)


def test_the_command_writes_csv_in_which_text_stays_text(export, client):
    old, read = csv.DictReader(io.StringIO(export("articles")))
    assert (old["id"], old["title"], old["tags"]) == ("'-7", "'=1+1", "'@home")
    assert (old["views"], old["read_rate"]) == ("0", "")
    assert (read["views"], read["read_rate"], read["dwell_seconds"]) == ("2", "0.5", "17.0")
    views = {row["level"]: row for row in csv.DictReader(io.StringIO(export("views")))}
    assert (views["deep"]["reader"], views["shallow"]["dwell_seconds"]) == ("'+44", "14.0")
    for name in ("articles", "views"):
        assert client.get(f"/exports/{name}").content.decode("utf-8-sig") == export(name)
    assert [article["id"] for article in client.get("/articles").json()["articles"]] == ["a1", "-7"]


def test_the_command_takes_formats_and_filters(export, tmp_path):
    export("views", "--output", tmp_path / "views.parquet", "--filter", "country=gb")
    assert pyarrow.parquet.ParquetFile(tmp_path / "views.parquet").metadata.num_rows == 2
    assert export("views", "--format", "jsonl", "--filter", "country=US") == ""
    assert (
        json.loads(export("articles", "--format", "jsonl", "--filter", "tag=@home"))["id"] == "-7"
    )
    for options, named in [(["--from", "today"], "from"), (["--filter", "colour=red"], "colour")]:
        with pytest.raises(SystemExit, match=named):
            export("views", *options)


def test_single_views_are_for_admins(site, client_as):
    viewer = client_as(site, "viewer")
    assert viewer.get("/exports/views").status_code == 403
    assert viewer.get("/exports/articles").status_code == 200
