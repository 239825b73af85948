"""What was to be expected of a published article, by a model that had not seen its readers."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.catalogue import Article, articles_by_key
from app.base.database import Connection
from app.pageviews.engagement import ArticleName, Engagement
from app.prediction.observed import observed_outcomes
from app.prediction.replies import PredictedMean, Prediction
from app.prediction.serving import Served, model_in_service, model_name
from app.prediction.unseen import unseen_predictions
from models_core.engagement.targets import READ_RATE, Floats
from models_core.intervals import wilson_interval

Verdict = Literal["better", "worse", "as_expected"]

VIEWS_FOR_VERDICT = 30


class Expected(Prediction):
    verdict: Verdict | None = Field(
        description="The measured read rate against the predicted one. "
        f"Null under {VIEWS_FOR_VERDICT} views."
    )


class EngagementWithPrediction(Engagement):
    predicted: Expected | None = Field(description="Null without a model or the article's text.")


class Surprise(BaseModel):
    article: ArticleName
    verdict: Verdict
    views: int
    read_rate: float
    predicted: PredictedMean
    difference: float = Field(description="The read rate less the predicted one.")


def with_prediction(
    conn: Connection, site: Site, article: Article, engagement: Engagement
) -> EngagementWithPrediction:
    expected = None
    served = model_in_service(conn, site)
    if served and (found := unseen_predictions(conn, site, served, [article.key])):
        prediction = _prediction(served, found[article.key])
        verdict = _verdict(prediction.read_rate, engagement.read_rate, engagement.views)
        expected = Expected(**dict(prediction), verdict=verdict)
    return EngagementWithPrediction(**dict(engagement), predicted=expected)


def surprises(conn: Connection, site: Site, keys: Iterable[int]) -> list[Surprise]:
    """Those of these articles whose all-time read rate is better or worse than predicted.

    The best comes first and the worst last.
    """
    if not (served := model_in_service(conn, site)):
        return []
    read, outcomes = observed_outcomes(conn, site, list(keys))
    measured = {
        key: (float(rate), int(views))
        for key, rate, views in zip(
            read, outcomes.values[:, READ_RATE], outcomes.views[:, READ_RATE], strict=True
        )
        if views >= VIEWS_FOR_VERDICT
    }
    articles = articles_by_key(conn, site, measured)
    found = []
    for key, values in unseen_predictions(conn, site, served, articles).items():
        (rate, views), predicted = measured[key], _prediction(served, values).read_rate
        verdict = _verdict(predicted, rate, views)
        if verdict and verdict != "as_expected":
            found.append(
                Surprise(
                    article=ArticleName(**dict(articles[key])),
                    verdict=verdict,
                    views=views,
                    read_rate=rate,
                    predicted=predicted,
                    difference=rate - values[READ_RATE],
                )
            )
    return sorted(found, key=lambda surprise: -surprise.difference)


def _prediction(served: Served, values: Floats) -> Prediction:
    return Prediction.of(values, served.model.predictor.margins, model=model_name(served))


def _verdict(predicted: PredictedMean, rate: float | None, views: int) -> Verdict | None:
    """A surprise is outside the model's interval, and more than the luck of a few readers."""
    if predicted.mean is None or not predicted.interval or rate is None:
        return None
    if views < VIEWS_FOR_VERDICT or not (luck := wilson_interval(rate * views, views)):
        return None
    if rate > predicted.interval[1] and luck[0] > predicted.mean:
        return "better"
    if rate < predicted.interval[0] and luck[1] < predicted.mean:
        return "worse"
    return "as_expected"
