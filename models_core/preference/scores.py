"""What cross-validation reports."""

from pydantic import BaseModel, Field


class Scores(BaseModel):
    auc: float
    brier: float = Field(description="The mean squared error of the probabilities.")
    brier_of_constant: float = Field(description="That of giving everything the base rate.")
    readings: int


class LikeScores(Scores):
    auc_without_quality: float = Field(description="For articles that have no label.")
    auc_new_readers: float | None = Field(description="With no reader in two folds.")


class QualityScores(Scores):
    auc_one_reading: float = Field(description="Judging an article from a single reading.")
    articles: int


class PaperModels(BaseModel):
    """AUCs of one behaviour's models, and the paired t-test of PBQ against PB over the folds."""

    pb: float
    pbq: float | None
    p: float | None = None
    cohens_d: float | None = None


class Baseline(BaseModel):
    auc: float
    accuracy: float
