import pytest

CSV = """id,url,title,text,published,authors,tags
a1,https://news.example/a1,Storm,"One.

Two.",2026-05-01 09:30,"Lee, Ann; Bo Chen","sea, wind"
,https://elsewhere.example/b,Ferry,Three.,,,
a3,,Draft,Four.,,,
a3,,Final,Five.,,,
a4,https://news.example/a1,Same URL,Six.,,,
"""


def snapshot(conn):
    tables = ["articles", "article_aliases", "article_revisions", "article_texts", "article_links"]
    return [conn.execute(f"SELECT * FROM {table} ORDER BY 1, 2").fetchall() for table in tables]


def test_a_file_imports_and_a_second_time_changes_nothing(room, command, conn, tmp_path):
    (path := tmp_path / "articles.csv").write_text(CSV)
    command("import", "articles", path, "--site", "news.example")
    first = room.client.get("/articles/a1").json()
    assert first["paragraphs"] == ["One.", "Two."]
    assert (first["authors"], first["tags"]) == (["Lee, Ann", "Bo Chen"], ["sea", "wind"])
    assert first["published"] == "2026-05-01T09:30:00Z"
    assert [article["title"] for article in room.listed()] == [
        "Same URL",
        "Final",
        "Ferry",
        "Storm",
    ]
    before = snapshot(conn)
    command("import", "articles", path, "--site", "news.example")
    assert snapshot(conn) == before


def test_a_row_without_a_name_is_named_and_nothing_changes(room, command, tmp_path):
    (path := tmp_path / "articles.csv").write_text("id,title\na1,Storm\n,Ferry\n")
    with pytest.raises(SystemExit, match=r"(?s)Row 3.*id or a url"):
        command("import", "articles", path, "--site", "news.example")
    assert room.listed() == []


@pytest.mark.parametrize(
    ("name", "count"),
    [("bbc_news.jsonl.gz", 2223), ("blog_reads.jsonl.gz", 133), ("wikinews.csv", 295)],
)
def test_public_archives(real_data, room, command, conn, name, count):
    command("import", "articles", real_data / name, "--site", "news.example")
    texts = conn.execute("SELECT count(*) FROM article_texts WHERE letter_count > 0").fetchone()
    assert texts.count == count
