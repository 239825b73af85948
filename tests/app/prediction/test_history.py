import numpy as np
import pytest

from app.articles.catalogue import get_article
from app.articles.merging import merge_articles
from app.prediction.observed import observed_outcomes
from tests.beacons import BOUNCE, DEEP, beacon, count

NONE = np.nan


@pytest.fixture
def history(run, tmp_path, conn, site):
    """Imports a CSV file, and gives the figures of the site's articles."""

    def read(text):
        (tmp_path / "history.csv").write_text(text)
        run("import", "history", tmp_path / "history.csv")
        return observed_outcomes(conn, site)[1].values

    return read


def same(values, expected):
    return np.shape(values) == np.shape(expected) and np.allclose(values, expected, equal_nan=True)


@pytest.mark.parametrize(
    "text",
    [
        "article,views,bounce,dwell_seconds\na,1200,0.425,83\nb,9,0.3,5\nc,7,0.01,3600",
        "id;views;bounce;dwell_seconds\na;1.200;42,5 %;1:23\nb;9;30%;0:05\nc;7;1%;1:00:00",
        "Page,Pageviews,Bounce Rate,Avg. Time on Page\n/a,1200,42.5,1m 23s\n/b,9,30,5s\n/c,7,1,1h",
    ],
)
def test_shares_and_durations_as_tools_write_them(history, text):
    assert same(history(text)[:, [0, 4]], [[0.425, 83], [0.3, 5], [0.01, 3600]])


def test_a_rare_level_is_in_percent_like_the_others(history):
    values = history("id,views,bounce,shallow,deep,complete\na,9,50,30,19.5,0.5\nb,9,50,30,20,0")
    assert same(values[0], [0.5, 0.3, 0.195, 0.005, NONE, 0.2])


def test_levels_share_one_unit_even_in_one_row(history):
    assert same(history("id,views,bounce,complete\na,9,42,0.5\nb,9,50,0.8")[:, 3], [0.005, 0.008])
    assert same(history("id,views,bounce,deep\na,9,20,30")[0, [0, 2]], [0.2, 0.3])


def test_what_is_left_for_comments_counts_in_every_row_or_in_none(history):
    header = "id,views,bounce,shallow,deep\na,9,0.2,0.3,0.49\n"
    assert same(history(header + "b,9,0.2,0.3,0.45")[:, 3], [0.01, 0.05])
    assert same(history(header + "b,9,0.2,0.3,0.5")[:, 3], [NONE, NONE])


def test_an_article_without_views_may_have_zeros_for_shares(history):
    assert same(history("id,views,bounce,shallow,deep,complete\na,0,0,0,0,0"), [[NONE] * 6])


def test_a_read_rate_must_agree_with_the_levels(history):
    assert same(history("id,views,deep,complete,read_rate\na,9,0.4,0.1,0.51")[:, 5], [0.51])
    with pytest.raises(SystemExit, match="Row 2: read_rate is 90%, but deep plus complete is 50%"):
        history("id,views,deep,complete,read_rate\na,9,0.4,0.1,0.9")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("0.2,0.3,0.5,", [0.2, 0.3, 0.5, NONE, NONE, 0.5]),
        ("0.2,0.3,0.4,", [0.2, 0.3, 0.4, 0.1, NONE, 0.5]),
        ("0.2,0.3,,", [0.2, 0.3, NONE, NONE, NONE, 0.5]),
        (",,0.4,0.1", [NONE, NONE, 0.4, 0.1, NONE, 0.5]),
        ("0.2,,,", [0.2, NONE, NONE, NONE, NONE, NONE]),
    ],
)
def test_only_what_follows_from_the_given_levels_is_filled_in(history, cells, expected):
    assert same(history(f"id,views,bounce,shallow,deep,complete\na,9,{cells}"), [expected])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("9,1.5,0.1,3", "Row 3, column bounce: '1.5' is no share"),
        ("9,0.7,0.7,3", "Row 3: the levels add up to 140%"),
        ("-1,0.1,0.1,3", "Row 3, column views"),
        ("9,0.1,0.1,1700000000", "Row 3, column dwell_seconds"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(history, conn, site, cells, message):
    with pytest.raises(SystemExit, match=message):
        history(f"id,views,bounce,deep,dwell_seconds\na,9,0.1,0.1,3\nb,{cells}")
    assert observed_outcomes(conn, site)[0] == []


def test_a_row_may_give_both_id_and_url(history, conn, site):
    assert same(history("url,id,views,read_rate\nhttps://x.example/1,a,9,0.2")[:, 5], [0.2])
    assert get_article(conn, site, "a").key == observed_outcomes(conn, site)[0][0]


def test_an_unknown_id_does_not_part_a_row_from_the_article_at_its_url(history, site):
    count(site, beacon(DEEP))
    assert same(history("id,url,views,read_rate\n77,https://news.example/a1,3,0")[:, 5], [0.25])


def test_a_row_replaces_the_earlier_one(history):
    history("id,views,bounce\na,9,0.1")
    assert same(history("id,views,read_rate\na,9,0.2\na,9,0.3"), [[NONE] * 5 + [0.3]])


def test_tracked_views_are_pooled_with_history_unless_paywalled(history, site):
    count(site, beacon(DEEP), beacon(BOUNCE), beacon(BOUNCE, paywall=1))
    values = history("url,views,read_rate\nhttps://news.example/a1,8,0.25")
    assert same(values, [[0.5, 0, 0.5, 0, 12, 0.3]])


def test_merged_articles_pool_their_history(history, conn, site):
    history("id,views,bounce,read_rate\na,10,,0.1\nb,30,0.2,0.5")
    merge_articles(conn, site, *(get_article(conn, site, name).key for name in "ab"))
    assert same(observed_outcomes(conn, site)[1].values[:, [0, 5]], [[0.2, 0.4]])
