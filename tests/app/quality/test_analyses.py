import numpy as np
import pytest
from scipy.stats import ttest_ind
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from app.quality.samples import readings_with_habits, sample_readings
from tests.beacons import DEEP, beacon, count


def test_click_rates_match_a_plain_count(study, get):
    found = get("/quality/clicks")
    low, high = (study[study.quality == grade] for grade in ("low", "high"))
    assert found["by_quality"]["low"]["rate"] == pytest.approx(low.clicked.mean())
    assert found["test"]["p"] == pytest.approx(ttest_ind(high.clicked, low.clicked).pvalue)
    assert found["corrected_for_position"]["low"] == pytest.approx(low.clicked.mean(), abs=0.01)
    assert found["by_position"][2]["high"]["clicks"] == high[high.position == 3].clicked.sum()
    ordered = study.sort_values("position")
    after_low = ordered[ordered.groupby(["reader", "list"]).quality.shift() == "low"]
    assert found["by_previous_quality"]["low"]["all"]["clicks"] == after_low.clicked.sum()
    keenest = study[study.topic_interest == study.groupby("reader").topic_interest.transform("max")]
    assert found["by_topic_interest"]["max"]["all"]["impressions"] == len(keenest)


def test_behaviours_and_preferences_match_the_reference_libraries(study, get):
    read = study[study.clicked == 1]
    read = read.assign(dwell=np.log1p(read.dwell_seconds), liked=read.after_read > 3)
    low, high = (read[read.quality == grade] for grade in ("low", "high"))
    behaviours = get("/quality/behaviours")["behaviours"]
    dwell, table = (
        behaviours["dwell_seconds"],
        anova_lm(ols("dwell ~ quality * liked", read).fit(), typ=2),
    )
    assert dwell["means"]["low"]["mean"] == pytest.approx(low.dwell_seconds.mean())
    assert dwell["by_quality"]["t"] == pytest.approx(ttest_ind(high.dwell, low.dwell).statistic)
    effects = [dwell["anova"][name] for name in ("quality", "preference", "interaction")]
    assert [effect["p"] for effect in effects] == pytest.approx(table["PR(>F)"].tolist()[:3])
    assert behaviours["intervals"]["anova"] is behaviours["intervals"]["by_quality"]["low"] is None
    after = get("/quality/preferences")["phases"]["after_read"]
    assert after["by_quality"]["high"] == pytest.approx(high.after_read.mean())
    assert after["correlations"]["perceived_quality"] == pytest.approx(
        read.after_read.corr(read.perceived_quality)
    )
    assert sum(after["answers"]["low"]) == len(low)


def test_speed_is_also_told_in_words_per_minute(site, upload, get):
    count(site, beacon(DEEP, id="a"))
    upload("labels", "article,quality\na,high\nb,low")
    upload("readings", "reader,article,dwell_seconds,reading_ratio,reading_speed\nr,b,9,1,50")
    # 2,200 of 3,000 px, which hold 2,500 letters, in 20 s.
    evidence = get("/articles/a/quality")["evidence"]["behaviours"]["reading_speed"]
    assert (evidence["mean"], evidence["words_per_minute"]) == pytest.approx((110, 1100))
    means = get("/quality/behaviours")["behaviours"]["reading_speed"]["means"]
    assert means["high"]["words_per_minute"] == pytest.approx(1100)
    assert (means["low"]["mean"], means["low"]["words_per_minute"]) == (50, None)


def test_a_sample_says_that_it_is_one(study, conn, site):
    readings, sampled = sample_readings(conn, site, size=40)
    assert (len(readings), sampled) == (200, True)
    assert len(set(readings["reader"])) == 5
    assert not sample_readings(conn, site)[1]


def test_a_large_log_does_not_drown_a_study_or_blur_click_rates(
    study, upload, conn, site, get, monkeypatch
):
    log = "".join(f"log{n},s{n % 2},{int(n % 5 > 0)},{n % 90}\n" for n in range(3000))
    upload("readings", "reader,article,clicked,dwell_seconds\n" + log)
    monkeypatch.setattr("app.quality.samples.TRAINED", 250)
    monkeypatch.setattr("app.quality.samples.ANALYSED", 10)
    assert len(readings_with_habits(conn, site)) == study.clicked.sum()
    clicks = sample_readings(conn, site, size=250)[0].clicks
    assert (~np.isnan(clicks.liked)).sum() == study.clicked.sum()
    assert len(clicks) == study.clicked.sum() + 1250
    overall = get("/quality/clicks")["by_quality"]["all"]
    assert (overall["impressions"], overall["clicks"]) == (4200, study.clicked.sum() + 2400)


def test_dates_are_checked(client):
    assert client.get("/quality/clicks?from=2026-02-02&to=2026-02-01").status_code == 422
    assert client.get("/quality/behaviours?from=5").status_code == 422
