from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.base.errors import BadInput
from app.transfer.numbers import is_ambiguous, is_simple, read_either


def column(read, name, *values, separator=";", **options):
    lines = [f"article{separator}{name}", *(f'a{separator}"{value}"' for value in values)]
    return [next(iter(list(row.values())[1:]), None) for row in read("\n".join(lines), **options)]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("score", "12,5", 12.5),
        ("score", "1.234,5", 1234.5),
        ("score", "1,234.5", 1234.5),
        ("score", "1\u00a0234,5", 1234.5),
        ("score", "1’234.5", 1234.5),
        ("score", "0,125", 0.125),
        ("score", "−3", -3),
        ("score", "1.5E+03", 1500),
        ("score", "１２", 12),
        ("score", "n/a", None),
        ("views", "1.234", 1234),
        ("views", "12,34,567", 1234567),
        ("views", "12.0", 12),
        ("read_rate", "42,5 %", 0.425),
        ("read_rate", "1.000", 1),
        ("dwell_seconds", "1:23", 83),
        ("dwell_seconds", "01:01:23,5", 3683.5),
        ("dwell_seconds", "1m 23s", 83),
        ("dwell_seconds", "1,5 min", 90),
        ("clicked", "TRUE", True),
        ("clicked", "No.", False),
        ("clicked", "1.0", True),
        ("clicked", "0E+00", False),
        ("tags", "a, b", ["a", "b"]),
        ("tags", "Smith, Jo; Lee, Al", ["Smith, Jo", "Lee, Al"]),
        ("tags", "['a, b', 'c']", ["a, b", "c"]),
        ("tags", '[\'a\' ""O\'Neil""]', ["a", "O'Neil"]),
        ("tags", '{a,""b, c""}', ["a", "b, c"]),
        ("tags", "{}", []),
        ("tags", "[live], a", ["[live]", "a"]),
        ("title", "NA", "NA"),
        ("title", '=""007""', "007"),
    ],
)
def test_spellings(read, name, text, value):
    assert column(read, name, text) == [value]


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31T13:30:00Z",
        "2024-01-31 14:30",
        "2024-01-31T19:00:00+0530",
        "2024-01-31 13:30:00 UTC",
        "2024/1/31 14:30",
        "31/01/2024 14:30",
        "1/31/24 2:30 PM",
        "31.01.2024, 14:30:00",
        "31 Jan 2024 14:30",
        "January 31, 2024 at 2:30pm",
        "Wed, 31 Jan 2024 08:30:00 EST",
        "Wed Jan 31 2024 15:30:00 GMT+0200 (Eastern European Standard Time)",
        "Mittwoch, 31. Januar 2024 um 14:30 Uhr",
        "31 janv. 2024 à 14h30",
        "31 de enero de 2024, 14:30",
        "31 января 2024 г. 16:30 +03:00",
        "2024年1月31日 14:30",
        "31.1.2024 14.30",
        "31.1.2024 klo 14.30.00",
        "2024-01-31 14.30",
        "31 Jan 2024 2.30pm",
        "Jan. 31, 2024, 2:30 p.m.",
        "31.01.2024 14:30 Uhr",
        "2024-01-31 14:30:00.00",
        "202401311430",
        "20240131143000",
        "1706707800000000",
        "1706707800",
        "1706707800000",
        "45322,6041666667",
    ],
)
def test_one_moment_in_paris(read, text):
    assert column(read, "time", text) == [datetime(2024, 1, 31, 13, 30, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("score", "1.234", "may be 1.234 or 1234. Say which with --decimal"),
        ("views", "12,000", "may be 12 or 12000"),
        ("time", "01/02/2024", "--dates day-first"),
        ("time", "March 2024", "is no date"),
        ("time", "31. Februar 2024", "is no date"),
        ("time", "3 Wochen 2024", "is no date"),
        ("time", "14:30", "is no date"),
        ("time", "31/02/2024", "is no date"),
        ("time", "0001-01-01", "is no date"),
        ("time", "2024-01-31 10:00 IST", "names the zone 'IST'"),
        ("title", "1.23457E+11", "a spreadsheet has shortened"),
        ("score", "about 3", "is no number"),
        ("score", "1e999", "is too large"),
        ("views", "2.5", "is no whole number"),
        ("views", "-2", "should be greater than or equal to 0"),
        ("read_rate", "42", "is no share"),
        ("clicked", "maybe", "should be yes or no"),
    ],
)
def test_a_fault_names_row_column_and_value(read, name, text, words):
    with pytest.raises(BadInput) as refusal:
        column(read, name, text)
    assert f"Row 2, column {name}: '{text}'" in str(refusal.value)
    assert words in str(refusal.value)


def test_the_rest_of_the_column_or_an_option_settles_a_number(read):
    assert column(read, "score", "1.234", "2,5") == [1234, 2.5]
    assert column(read, "score", "1.234", "2.5") == [1.234, 2.5]
    assert column(read, "score", "1.234", decimal="comma") == [1234]
    assert column(read, "score", "1.234", separator=",") == [1.234]
    assert column(read, "score", "1.234", "2,5", separator=",") == [1234, 2.5]
    assert column(read, "views", "12,000", separator=",") == [12000]
    assert column(read, "views", "12,000", "1,234") == [12000, 1234]
    with pytest.raises(BadInput, match="--decimal"):
        column(read, "score", "1.234", "2,5", "2.5")


def test_the_rest_of_the_column_or_an_option_settles_a_date(read):
    assert column(read, "time", "03/02/2024 12:00", "13/02/2024")[0].month == 2
    assert column(read, "time", "03/02/2024 12:00", "02/13/2024")[0].month == 3
    assert column(read, "time", "03/02/2024 12:00", dates="month-first")[0].month == 3
    assert column(read, "time", "03.02.2024 12:00")[0].month == 2


@pytest.mark.parametrize("spelling", ["%d %B %Y", "%d-%b-%Y", "%a, %d %b %Y", "%A %B %d %Y"])
def test_no_english_month_is_taken_for_a_word_of_another_language(read, spelling):
    days = [datetime(2024, month, 3, 12, tzinfo=UTC) for month in range(1, 13)]
    assert column(read, "time", *(f"{day:{spelling} %H:%M %z}" for day in days)) == days


def test_a_date_and_hour_in_a_row_are_no_unix_time(read):
    assert column(read, "time", "2024013114") == [datetime(2024, 1, 31, 13, tzinfo=UTC)]


def test_ids_lose_a_point_only_if_all_have_it(read):
    assert column(read, "title", "28.0", "", "3.0") == ["28", None, "3"]
    assert column(read, "title", "2.0", "2.1") == ["2.0", "2.1"]


def test_a_column_headed_percent(read):
    assert column(read, "Read rate (%)", "0.5", "42") == [0.005, 0.42]
    assert column(read, "Read rate (%)", "0.5", "0.42") == [0.5, 0.42]


def test_bare_percentages_are_told_from_a_slip(read):
    assert column(read, "read_rate", "42", "55", "60", "0.5") == [0.42, 0.55, 0.6, 0.005]
    with pytest.raises(BadInput, match="'42' is no share"):
        column(read, "read_rate", "0.4", "0.5", "42")


def test_a_ratio_over_one_does_not_make_percentages_of_the_rest(read):
    assert column(read, "Ratio (%)", "0.5", "0.9", "1.02") == [0.5, 0.9, 1.02]
    assert column(read, "Ratio (%)", "0.5", "90", "102") == [0.005, 0.9, 1.02]


@given(
    st.sampled_from(["views", "score", "read_rate", "dwell_seconds", "time", "clicked", "tags"]),
    st.text("0123456789.,:/-+ eTZ%[]mjan\0²٣", max_size=25),
)
def test_any_cell_is_read_or_refused_by_name(read, name, text):
    try:
        assert len(column(read, name, text)) == 1
    except BadInput as refusal:
        assert f"Row 2, column {name}" in str(refusal)


@given(st.text("0123456789.", min_size=1, max_size=8))
def test_the_short_way_reads_a_number_as_the_long_way_does(text):
    if is_simple(text):
        assert not is_ambiguous(text)
        assert float(text) == read_either(text)
