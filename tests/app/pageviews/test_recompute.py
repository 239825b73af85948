from random import Random

from app.accounts.sites import SiteChange, add_site, change_site
from app.pageviews.restating import recompute
from models_core.reading.totals import Totals
from tests.beacons import beacon, count

CHOICES = {
    "idle_seconds": [8, 15, 60],
    "read_seconds": [1, 5, 9],
    "bounce_seconds": [5, 10, 20],
    "shallow_share": [0.3, 0.5],
}


def reading(random):
    stops = [(random.randrange(0, 2600, 50), random.randint(1, 12)) for _ in range(4)]
    return stops, [0, 1000 * random.randint(1, sum(seconds for _, seconds in stops))]


def read(site, readings):
    url = f"https://{site.domain}/a1"
    count(site, *(beacon(stops, url=url, gaps=gaps) for stops, gaps in readings))


def sums(conn, site):
    rows = conn.execute("SELECT totals FROM article_sums WHERE site_id = %s", [site.id])
    return Totals.unpack(row.totals for row in rows).vector.tolist()


def test_any_series_of_thresholds_gives_the_sums_of_a_first_count(conn, site):
    random = Random(0)
    readings = [reading(random) for _ in range(80)]
    read(site, readings)
    chosen = {}
    for step in range(12):
        for name in random.sample(sorted(CHOICES), random.randint(1, 2)):
            chosen[name] = random.choice(CHOICES[name])
        site = change_site(conn, site, SiteChange(**chosen))
        recompute(site)
        twin = change_site(conn, add_site(conn, f"twin{step}.example"), SiteChange(**chosen))
        read(twin, readings)
        assert sums(conn, site) == sums(conn, twin), chosen


def test_only_views_whose_figures_change_are_exported_again(conn, site):
    count(site, beacon([(0, 11)]), beacon([(0, 30)]))
    query = "SELECT written_at FROM views ORDER BY dwell_ms"
    before = conn.execute(query).fetchall()
    assert recompute(change_site(conn, site, SiteChange(bounce_seconds=15))) == 2
    after = conn.execute(query).fetchall()
    assert (after[0] > before[0], after[1]) == (True, before[1])
