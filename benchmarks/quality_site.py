"""Fills a site with a million simulated views' worth of teasers, answers and labels, in SQL."""

from datetime import date, timedelta
from random import Random
from uuid import uuid4

import numpy as np

from app.accounts.sites import Site
from app.articles.bulk import copy_rows
from app.base.database import connect, transaction
from app.pageviews.partitions import ensure_partitions
from app.quality.readings import STORED, VIEWS
from app.quality.teasers import LIST_SLOTS, LISTED_TEASER
from benchmarks.reports_facts import add_facts
from benchmarks.reports_site import add_stories

DAYS, ARTICLES = 90, 3000

# Three views a reader, mostly of the newest articles; one in a hundred has answers.
_VIEWS = """
       INSERT INTO views (
           id, site_id, started_at, day, reader, article_id, dwell_ms, reading_ratio, reading_speed,
           direction_changes, intervals, answers, trace, written_at, seq, thresholds_id, letters,
           engaged_ms, header_ms, body_ms, comments_ms, read_share, kind, device, source, finished,
           paywalled, paywall_declared)
       SELECT gen_random_uuid(), %(site)s, time, time::date, hashint8extended(n / 3, 0), article,
              dwell * 1000, random() * (0.7 + 0.3 * (article %% 3 > 0)::int), 20 + random() * 200,
              random() * 4, dwell / 5,
              CASE WHEN n %% 100 = 0 THEN jsonb_build_object(
                  'after_read', ceil(least(dwell / 40 + random() * 3, 5)),
                  'perceived_quality', ceil(random() * 5)) END,
              convert_to(repeat('x', 200), 'utf8'), time, 1, 1, 3000, 0, 0, 0, 0, 0, 1, 0, 0,
              false, false, false
       FROM (SELECT n, now() - (1 - n::float / %(views)s) * %(days)s * interval '1 day' AS time,
                    1 + random() * 100 AS dwell,
                    %(first)s + greatest(n::float / %(views)s * (%(articles)s - 1)
                                         - 150 * random() ^ 3, 0)::int AS article
             FROM generate_series(1, %(views)s) AS n) AS simulated"""

_SIGNALS = [
    """INSERT INTO link_targets (id, site_id, key)
       SELECT id, site_id, '/' || public_id FROM articles WHERE site_id = %(site)s""",
    "SELECT setval(pg_get_serial_sequence('link_targets', 'id'), max(id)) FROM link_targets",
    """INSERT INTO labels (site_id, article_id, rater, quality, title_persuasion)
       SELECT site_id, id, rater::text, (id %% 3 > 0) <> (random() < 0.1), 1 + floor(random() * 4)
       FROM articles, generate_series(1, 3) AS rater
       WHERE site_id = %(site)s AND id %% 5 = 0""",
    f"""INSERT INTO readings ({STORED})
        SELECT {STORED} FROM {VIEWS} AS r WHERE site_id = %(site)s AND answered""",
    """INSERT INTO teaser_clicks (site_id, view, day, reader, clicked_after, clicked_by, written_at,
                                  target_id, position, ms)
       SELECT site_id, gen_random_uuid(), day, reader, started_at, started_at, started_at,
              article_id, ceil(random() * 30), random() * 9000
       FROM views WHERE site_id = %(site)s AND article_id > 0 AND random() < 0.3""",
    """INSERT INTO teaser_sums (site_id, day, target_id, surface, position, impressions, clicks, ms)
       SELECT %(site)s, day, article_id, 0, position, 200,
              30 * random() / position * (1 + (article_id %% 20 = 0)::int), 500000
       FROM (SELECT DISTINCT day, article_id FROM views
             WHERE site_id = %(site)s AND article_id > 0) AS shown,
            generate_series(1, 15) AS position""",
]


def fill(site: Site, views: int) -> None:
    stories, keys = add_stories(site, Random(1), ARTICLES, DAYS)
    add_facts(site, stories, keys, views, DAYS)
    values = {"site": site.id, "views": views, "first": min(keys)}
    with transaction() as conn:
        ensure_partitions(conn, _days(site, DAYS))
        conn.execute(_VIEWS, values | {"days": DAYS, "articles": ARTICLES})
    add_signals(site, keys, DAYS)


def add_signals(site: Site, keys: list[int], days: int) -> None:
    """Teasers and readings to go with the stored views, and labels for every fifth article."""
    random = np.random.default_rng(1)

    def teasers() -> bytes:
        shown = [random.choice(keys, 30), np.arange(1, 31), random.random(30) < 0.03]
        return np.rec.fromarrays(shown, LISTED_TEASER).tobytes()

    with transaction() as conn:
        for statement in _SIGNALS:
            conn.execute(statement, {"site": site.id})
        copy_rows(
            conn,
            "teaser_lists",
            {"site_id": "int4", "day": "date", "slot": "int2", "view": "uuid", "teasers": "bytea"},
            (
                (site.id, day, slot, uuid4(), teasers())
                for day in _days(site, days)
                for slot in range(LIST_SLOTS)
            ),
        )
    with connect(autocommit=True) as conn:
        conn.execute("VACUUM ANALYZE")


def _days(site: Site, count: int) -> list[date]:
    return [site.today() - timedelta(ago) for ago in range(-1, count + 2)]
