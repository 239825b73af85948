import pytest

from app.accounts.sites import Site
from app.pageviews.sources import Source, arrival
from models_core.reading import Thresholds

SITE = Site(1, "news.example", (), "UTC", 1, Thresholds())


@pytest.mark.parametrize(
    ("query", "referrer", "source", "host"),
    [
        ("", "", "DIRECT", None),
        ("", "https://www.news.example/", "INTERNAL", "news.example"),
        ("", "https://www.google.co.uk/", "SEARCH", "google.co.uk"),
        ("", "https://search.yahoo.co.jp/", "SEARCH", "search.yahoo.co.jp"),
        ("", "https://google.com.lookalike.example/", "OTHER", "google.com.lookalike.example"),
        ("", "https://news.google.com/", "AGGREGATOR", "news.google.com"),
        (
            "",
            "android-app://com.google.android.googlequicksearchbox/",
            "AGGREGATOR",
            "com.google.android.googlequicksearchbox",
        ),
        ("", "android-app://com.google.android.gm", "EMAIL", "com.google.android.gm"),
        ("", "https://gemini.google.com/app", "AI", "gemini.google.com"),
        ("", "https://l.facebook.com/l.php?u=x", "SOCIAL", "l.facebook.com"),
        ("", "https://netflix.com/", "OTHER", "netflix.com"),
        ("?utm_source=chatgpt.com", "", "AI", None),
        ("?UTM_MEDIUM=Email", "https://www.google.com/", "EMAIL", "google.com"),
        (
            "",
            "android-app://com.google.android.googlequicksearchbox/https/www.google.com",
            "SEARCH",
            "com.google.android.googlequicksearchbox",
        ),
        ("", "android-app://org.unknown.app/", "OTHER", "org.unknown.app"),
        ("?mc_cid=1", "", "EMAIL", None),
        ("?fbclid=abc", "", "SOCIAL", None),
        ("?utm_source=partner", "", "OTHER", None),
        ("", "not a url", "DIRECT", None),
    ],
)
def test_referrers_are_classed(query, referrer, source, host):
    came = arrival(SITE, f"https://news.example/a1{query}", referrer)
    assert (came.source, came.referrer_host) == (Source[source], host)


@pytest.mark.parametrize(
    ("value", "campaign"), [("50%", "50%"), ("new+year%21", "new year!"), ("a%00b", "ab")]
)
def test_a_campaign_is_read_leniently(value, campaign):
    assert arrival(SITE, f"https://news.example/?utm_campaign={value}", "").campaign == campaign
