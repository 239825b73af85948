import gzip
import io
import json
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.base.errors import BadInput, TooLarge, UserError
from app.transfer.options import Format
from app.transfer.writing import Table, encode, write_table

CLEAN = "article,views,read_rate\né1,1200,0.5\n28,3,\n"
ROWS = [{"article": "é1", "views": 1200, "read_rate": 0.5}, {"article": "28", "views": 3}]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


FILES = {
    "clean": CLEAN,
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "Markdown": "| article | views | read_rate |\n|:--|--:|--:|\n| é1 | 1200 | 0.5 |\n| 28 | 3 | |",
    "CR": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "German": "sep=;\nID;Views;Read Rate\né1;1.200;0,5\n28;3;\n;;\n",
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": 'article , views, readRate\n e\u03011 , "1,200", 50%\n\n  \n28, 3\n',
    "title": "Views, by article\n# Exported today\n\n" + CLEAN,
    "totals": CLEAN + "Total,1203,0.5\n",
    "footnote": CLEAN + "Total,1203,0.5\n\nExported on 3 May,,\n",
    "joined": "article,views,read_rate\né1,1200,0.5\narticle,views,read_rate\n28,3,\n",
    "rule": CLEAN.replace("\n", "\n-,-,---\n", 1),
    "fence": f"```csv\n{CLEAN}```\n",
    "alias": "url,id,views,read_rate\nhttps://x/,é1,1200,.5\n28,,3,\n",
    "lines": '{"ID":"é1","views":"1200","read_rate":0.5}\n\n{"views":3.0,"id":28,"score":NaN}',
    "array": json.dumps(ROWS, indent=2),
    "workbook": workbook(
        [["Notes"]],
        [
            ["Report"],
            [],
            [None, "Article", "Views", "Read rate"],
            [None, "é1", 1200, 0.5],
            [None, 28, 3],
        ],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_rows(read, name):
    assert read(FILES[name]) == ROWS


def test_the_report_tells_what_was_left_out(read):
    read("article,views,Remarks\na,1,fine\nb,2,\nTotal,3,\n")
    assert (read.report.ignored_columns, read.report.ignored_totals) == (["Remarks"], [4])


def test_a_heading_may_name_our_unit_but_no_other(read):
    assert read("article,Dwell seconds [s]\na,3") == [{"article": "a", "dwell_seconds": 3}]
    assert read("article,Dwell seconds (ms)\na,3") == [{"article": "a"}]
    assert read.report.ignored_columns == ["Dwell seconds (ms)"]


def test_tabs_may_part_cells_with_or_without_quoting(read):
    titles = ['"Enough" says mayor', '"Yes"', 'A 5" nail']
    quoted = ['"' + title.replace('"', '""') + '"' for title in titles]
    for cells in (titles, quoted):
        rows = read("article\ttitle\n" + "".join(f"a\t{cell}\n" for cell in cells))
        assert [row["title"] for row in rows] == titles
    with pytest.raises(BadInput, match="a quote is not closed"):
        read('article\ttitle\na\t"Two\nlines, and cut sh')


def test_an_article_may_be_called_total(read):
    assert len(read("article,title\na,A\ntotal,Oil firm\n")) == 2


def test_a_sheets_own_dates_and_durations(read):
    noon = datetime.fromisoformat("2024-07-01 12:00")
    rows = read(workbook([["id", "time", "dwell_seconds"], ["a", noon, timedelta(seconds=83)]]))
    assert rows == [
        {"article": "a", "time": datetime(2024, 7, 1, 10, tzinfo=UTC), "dwell_seconds": 83}
    ]


def test_another_encoding_is_named_and_not_guessed(read):
    with pytest.raises(BadInput, match="--encoding cp1252"):
        read(CLEAN.encode("cp1252"))
    assert read(CLEAN.encode("cp1252"), encoding="cp1252") == ROWS
    with pytest.raises(BadInput, match="is no encoding"):
        read(CLEAN, encoding="hex")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "The file is empty"),
        ("name,views\na,1", "Row 1: the header has no column article. It has: name, views"),
        ("article,views,Views\na,1,2", "Row 1: the column Views is there twice"),
        ("article,views\na,1,200", "Row 2, column 3: the header has only 2 columns"),
        ('article,title\na,"open\nb,x', "Row 2: a quote is not closed"),
        ("Title\n\nID,Views\n,1\nb,x", "Row 4, column ID: a value is needed.\nRow 5, column Views"),
        ('{"id": "a"}\n{"id": ', "Row 2, character 7: this is not JSON"),
        ('{"id": "a"}\n[1]', "Row 2 is no JSON object"),
        ('{"id":' + "[" * 100_000, "nested too deeply"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged or cut short"),
        (FILES["workbook"][:500], "cannot be read as a workbook"),
        (b"PAR1\x15 and no more", "Parquet file cannot be read"),
        (workbook([["id", "views"], [], ["a", "#DIV/0!"]]), "Row 3, column views: '#DIV/0!'"),
        ("article,views\n" + "a,x\n" * 99, "The rest of the file was not checked"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_its_cause(read, content, words):
    with pytest.raises(BadInput) as refusal:
        read(content)
    assert words in str(refusal.value)


@pytest.mark.parametrize("form", ["gzip", "workbook", "parquet"])
def test_a_file_that_unpacks_to_too_much_is_refused(read, monkeypatch, form):
    rows = [["a"]] * 3000
    content = {
        "gzip": lambda: gzip.compress(b"article\n" + b"a\n" * 3000),
        "workbook": lambda: workbook([["article"], *rows]),
        "parquet": lambda: b"".join(encode(Table({"article": str}, rows), Format.PARQUET)),
    }[form]()
    assert len(read(content)) == 3000
    monkeypatch.setattr("app.transfer.packing.ALWAYS_ALLOWED_BYTES", 1000)
    monkeypatch.setattr("app.transfer.packing.MAX_GROWTH", 2)
    with pytest.raises(TooLarge, match="unpacks to more than"):
        read(content)


@given(st.sampled_from([b"", b"article,views\n", b'{"id":']), st.binary(max_size=40))
def test_any_bytes_are_read_or_refused(read, start, rest):
    try:
        assert all(row["article"] for row in read(start + rest))
    except UserError as refusal:
        assert "Nothing was imported" in str(refusal)


COLUMNS = {"article": str, "score": float, "time": datetime, "clicked": bool, "tags": list}
texts = st.text("ab'=+-@,;|\"\n[]{}é1. ", min_size=1, max_size=8).map(str.strip).filter(bool)


@pytest.mark.parametrize("file_format", Format)
@given(
    row=st.tuples(
        texts.filter(lambda text: text != "article"),
        st.floats(-1e9, 1e9) | st.just(1.234),
        st.datetimes(timezones=st.just(UTC)).map(lambda time: time.replace(year=2024)),
        st.booleans(),
        st.lists(texts, min_size=1, max_size=3, unique=True),
    )
)
def test_an_import_reads_what_an_export_wrote(read, file_format, row):
    content = b"".join(encode(Table(COLUMNS, [row]), file_format))
    assert read(content) == [dict(zip(COLUMNS, row, strict=True))]


def test_csv_keeps_text_as_text_and_numbers_as_numbers():
    table = Table({"title": str, "change": float}, [("=1+1", -2.5), ("-x", float("nan"))])
    assert b"".join(encode(table, Format.CSV)) == b"title,change\r\n'=1+1,-2.5\r\n'-x,\r\n"


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl.gz", "a.parquet", "a.parquet.gz"])
def test_a_failed_export_keeps_the_earlier_file(read, tmp_path, name):
    def failing():
        yield ("b",)
        raise BadInput("Lost")

    write_table(Table({"article": str}, [("a",)]), None, tmp_path / name)
    with pytest.raises(BadInput):
        write_table(Table({"article": str}, failing()), None, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert read((tmp_path / name).read_bytes()) == [{"article": "a"}]


def test_an_export_follows_a_link_and_keeps_a_file_private(tmp_path):
    file, link = tmp_path / "views.csv", tmp_path / "latest.csv"
    file.touch(0o600)
    link.symlink_to(file)
    write_table(Table({"reader": str}, [("r",)]), None, link)
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"reader\r\nr\r\n", 0o600)
