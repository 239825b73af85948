"""Predicts how a draft will be read."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.catalogue import articles_by_key
from app.articles.document import parse_draft
from app.articles.identity import survivors
from app.articles.records import Body, Line
from app.base.database import Connection
from app.base.errors import BadInput
from app.pageviews.engagement import ArticleName
from app.prediction.examples import draft_of
from app.prediction.reasons import Reason, explain
from app.prediction.replies import Prediction, Profile
from app.prediction.serving import Served, SiteModel, model_name, require_model
from models_core.engagement.targets import TARGETS

if TYPE_CHECKING:
    from models_core.engagement.features import Features
    from models_core.engagement.texts import Texts

MOST_TOPICS = 3
LEAST_TOPIC_SHARE = 0.1
MOST_SIMILAR = 5
LEAST_KNOWN_SHARE = 0.3


class DraftText(BaseModel):
    title: Line | None = None
    text: Body | None = None
    html: Body | None = Field(None, description="The body alone. It wins over `text`.")


class DraftTopic(BaseModel):
    id: int = Field(description="As in `GET /topics`.")
    words: list[str]
    share: float = Field(description="Of the draft.")


class SimilarArticle(ArticleName):
    similarity: float = Field(description="From 0 to 1.")
    views: int
    measured: Profile


class DraftPrediction(Prediction):
    words: int
    usual: Profile = Field(description="The site's average article.")
    topics: list[DraftTopic]
    reasons: list[Reason]
    similar: list[SimilarArticle]
    warnings: list[str] = Field(description="Why this prediction deserves less trust, if it does.")


def predict_draft(conn: Connection, site: Site, content: DraftText) -> DraftPrediction:
    document = parse_draft(html=content.html, text=content.text)
    if not document.blocks:
        raise BadInput("The draft has no words. Give its `text` or its `html`.")
    served = require_model(conn, site)
    model, predictor = served.model, served.model.predictor
    draft = draft_of(content.title, document)
    if not content.html:
        draft = draft._replace(media=None)
    texts = predictor.read([draft])
    features = predictor.model.features(texts)
    topics = _topics(model, features)
    main_topic = topics[0].words if topics else []
    return DraftPrediction.of(
        predictor.model.regression.predict(features)[0],
        predictor.margins,
        model=model_name(served),
        words=texts.text_words[0],
        usual=Profile.of(predictor.archive.usual),
        topics=topics,
        reasons=explain(model, draft, texts, features, main_topic) if _has_skill(served) else [],
        similar=_similar(conn, site, model, features),
        warnings=_warnings(served, texts),
    )


def _topics(model: SiteModel, features: "Features") -> list[DraftTopic]:
    shares = features.groups.get("lda", np.ones((1, 1)))[0]
    if not np.ptp(shares):  # None of its words belongs to a topic.
        return []
    largest = np.argsort(-shares)[:MOST_TOPICS].tolist()
    return [
        DraftTopic(id=topic, words=model.predictor.topic_words[topic], share=shares[topic])
        for topic in largest
        if shares[topic] >= LEAST_TOPIC_SHARE or topic == largest[0]
    ]


def _similar(
    conn: Connection, site: Site, model: SiteModel, features: "Features"
) -> list[SimilarArticle]:
    archive = model.predictor.archive
    rows, cosines = archive.similar(features.words, MOST_SIMILAR)
    keys = model.keys[rows].tolist()
    merged = survivors(conn, keys)
    keys = [merged.get(key, key) for key in keys]
    articles = articles_by_key(conn, site, keys)
    return [
        SimilarArticle(
            **dict(article),
            similarity=cosine,
            views=archive.outcomes.views[row].max(),
            measured=Profile.of(archive.outcomes.values[row]),
        )
        for key, row, cosine in zip(keys, rows, cosines, strict=True)
        if (article := articles.pop(key, None))
    ]


def _has_skill(served: Served) -> bool:
    return (served.scores[TARGETS[served.model.main_target]]["skill"] or 0) > 0


def _warnings(served: Served, texts: "Texts") -> list[str]:
    warnings = []
    if not _has_skill(served):
        warnings.append(
            "So far, the text of this site's articles tells no more than their average does."
        )
    length, lengths = texts.text_words[0], served.model.predictor.archive.text_words
    if not lengths.min() <= length <= lengths.max():
        side = "shorter" if length < lengths.min() else "longer"
        warnings.append(f"It is {side} than any article that the model learnt from.")
    if texts.counts.sum() < LEAST_KNOWN_SHARE * length:
        warnings.append(
            "Most of its words are new to this site, so the prediction rests on its length."
        )
    return warnings
