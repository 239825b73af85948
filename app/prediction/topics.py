"""A site's topics: how much of each is written, and how it is read."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.catalogue import articles_by_key
from app.base.database import Connection
from app.pageviews.engagement import ArticleName
from app.prediction.replies import ModelName, Profile, or_null
from app.prediction.serving import model_name, require_model
from models_core.engagement.targets import BOUNCE, SHALLOW, TARGETS

Standing = Literal["read_deeply_seldom_written", "often_written_little_read"]

NOTABLE_LIFT = 0.1
FEWEST_ARTICLES = 3


class Topic(BaseModel):
    id: int = Field(description="It holds for one version of the model.")
    words: list[str]
    share: float = Field(description="Of all that the site writes.")
    articles: int = Field(description="Those whose main topic it is.")
    profile: Profile
    lift: float | None = Field(
        description="How much better it is read than the site's average: 0.2 is a fifth better."
    )
    standing: Standing | None
    typical: list[ArticleName]


class TopicList(BaseModel):
    topics: list[Topic] = Field(description="The best read first.")
    measure: str = Field(description="The one that `lift` compares.")
    usual: Profile
    model: ModelName


def list_topics(conn: Connection, site: Site) -> TopicList:
    served = require_model(conn, site)
    model, target = served.model, served.model.main_target
    archive = model.predictor.archive
    profiles, shares = archive.topic_outcomes, archive.topics.mean(axis=0, dtype=float)
    lifts = profiles[:, target] / (archive.usual[target] or np.nan) - 1
    if target in (BOUNCE, SHALLOW):
        lifts = -lifts
    typical = model.keys[archive.typical]
    articles = articles_by_key(conn, site, typical.ravel().tolist())
    topics = [
        Topic(
            id=topic,
            words=words,
            share=shares[topic],
            articles=(count := archive.topic_sizes[topic]),
            profile=Profile.of(profiles[topic]),
            lift=or_null(lifts[topic]),
            standing=_standing(lifts[topic], shares[topic] * len(shares), count),
            typical=[ArticleName(**dict(articles[k])) for k in typical[topic] if k in articles],
        )
        for topic, words in enumerate(model.predictor.topic_words)
        if words
    ]
    return TopicList(
        topics=sorted(topics, key=lambda topic: -(topic.lift or 0)),
        measure=TARGETS[target],
        usual=Profile.of(archive.usual),
        model=model_name(served),
    )


def _standing(lift: float, relative_share: float, articles: int) -> Standing | None:
    if articles < FEWEST_ARTICLES:
        return None
    if lift >= NOTABLE_LIFT and relative_share < 1:
        return "read_deeply_seldom_written"
    if lift <= -NOTABLE_LIFT and relative_share > 1:
        return "often_written_little_read"
    return None
