"""One article's quality, as its readers' behaviour suggests it."""

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.catalogue import Article
from app.base.database import Connection, one
from app.quality.cells import TARGETS_OF_ARTICLES
from app.quality.clicks import ClickRate
from app.quality.effects import Mean, behaviour_mean
from app.quality.labels import ArticleLabels, article_labels
from app.quality.pace import words_passed
from app.quality.readings import QUESTIONS
from app.quality.samples import Basis, article_readings
from app.quality.served import served_models
from models_core.preference.readings import BEHAVIOURS


class BehaviourEvidence(Mean):
    push: float | None = Field(description="What it adds to the log-odds of high quality.")


class Evidence(Basis):
    readings: int
    behaviours: dict[str, BehaviourEvidence]
    answers: dict[str, Mean] = Field(description="For comparison: the model does not read them.")
    teasers: ClickRate = Field(description="Tracked ones, also for comparison.")


class ArticleQuality(BaseModel):
    article: Article
    probability: float | None = Field(description="Of high quality, from behaviour alone.")
    interval: tuple[float, float] | None = Field(description="95%.")
    evidence: Evidence
    labels: ArticleLabels
    model: int | None = Field(description="The version that answered.")
    notices: list[str]


def article_quality(conn: Connection, site: Site, article: Article) -> ArticleQuality:
    readings, sampled = article_readings(conn, site, article.key)
    served = served_models(conn, site)
    model, standing = served and served.model.quality, served and served.model.standings.quality
    estimate = None
    if not (model and standing):
        notices = [
            "There is no quality model yet. Label some articles that have been read, then run: "
            f"readgauge train quality --site {site.domain}"
        ]
    elif np.isnan(readings.behaviours).all():
        notices = ["The article has no readings yet."]
    else:
        notices = standing.notices
        estimate = model.estimate(readings.behaviours, np.zeros(len(readings), int))
    teasers = one(
        conn,
        f"""SELECT coalesce(sum(impressions), 0) AS shown, coalesce(sum(clicks), 0) AS clicks
            FROM teaser_sums WHERE target_id = ANY(ARRAY({TARGETS_OF_ARTICLES}))""",
        {"site": site.id, "articles": [article.key]},
    )
    words = words_passed(conn, readings)
    behaviours = {
        name: BehaviourEvidence(
            **dict(behaviour_mean(readings, name, words)),
            push=estimate.pushes[0, place] if estimate else None,
        )
        for place, name in enumerate(BEHAVIOURS)
    }
    return ArticleQuality(
        article=article,
        probability=estimate.probability[0] if estimate else None,
        interval=estimate.interval[0].tolist() if estimate else None,
        evidence=Evidence(
            **dict(Basis.of(readings, sampled)),
            readings=len(readings),
            behaviours=behaviours,
            answers={name: Mean.of(readings[name]) for name in QUESTIONS},
            teasers=ClickRate.of(*teasers),
        ),
        labels=article_labels(conn, site, article),
        model=served.version if served and estimate else None,
        notices=notices,
    )
