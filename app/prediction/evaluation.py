"""How well a site's engagement can be predicted."""

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.prediction.corpus import load_corpus
from app.prediction.replies import or_null
from app.training import cluster
from models_core.engagement import scores
from models_core.engagement.comparison import Comparison, compare
from models_core.engagement.targets import TARGETS, Floats, Outcomes
from models_core.engagement.validation import Progress


class Correlation(BaseModel):
    pearson: float | None = Field(description="Null without data, or where it never varies.")


class Score(Correlation):
    skill: float | None = Field(description="The share of the variance explained.")
    coverage: float | None = Field(description="Of the 90% intervals.")
    articles: int


class Table(BaseModel):
    served: dict[str, Score]
    feature_sets: dict[str, dict[str, Correlation]]


class Evaluation(Table):
    """By ten folds."""

    articles: int
    by_time: Table = Field(description="The newest fifth, predicted from the rest.")


def evaluate_engagement(
    conn: Connection, site: Site, progress: Progress | None = None
) -> Evaluation:
    _, _, corpus = load_corpus(conn, site)
    with cluster.parallel():
        by_fold, by_time = compare(corpus, progress)
    return Evaluation(**dict(_table(by_fold)), articles=len(corpus.texts), by_time=_table(by_time))


def score_targets(predicted: Floats, outcomes: Outcomes, coverage: Floats) -> dict[str, Score]:
    pearson, skill = scores.pearson(predicted, outcomes.values), scores.skill(predicted, outcomes)
    return {
        name: Score(
            pearson=or_null(pearson[target]),
            skill=or_null(skill[target]),
            coverage=or_null(coverage[target]),
            articles=outcomes.known[:, target].sum(),
        )
        for target, name in enumerate(TARGETS)
    }


def _table(comparison: Comparison) -> Table:
    return Table(
        served=score_targets(comparison.served, comparison.outcomes, comparison.coverage),
        feature_sets={
            features: {
                name: Correlation(pearson=or_null(r)) for name, r in zip(TARGETS, row, strict=True)
            }
            for features, row in comparison.pearson.items()
        },
    )
