"""The models in service, which answer without scikit-learn."""

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.training.store import Served, in_service
from models_core.preference.combined import Combined
from models_core.preference.quality import QualityModel
from models_core.preference.scores import LikeScores, QualityScores, Scores

KIND = "quality"
FILE_NAME = "models.json"
UNCONFIRMED = "It learnt from imported readings, and the site's own readers have not confirmed it."
WEAK = "It does little better than chance in cross-validation."
WEAK_AUC = 0.55


class Standing(Scores):
    confirmed: bool = Field(description="Whether it learnt from the site's own readers alone.")

    @property
    def notices(self) -> list[str]:
        return [UNCONFIRMED] * (not self.confirmed) + [WEAK] * (self.auc < WEAK_AUC)


class LikeStanding(LikeScores, Standing):
    pass


class QualityStanding(QualityScores, Standing):
    pass


class Standings(BaseModel):
    like: LikeStanding | None = None
    quality: QualityStanding | None = None
    notices: list[str] = Field(default=[], description="What is missing, or calls for caution.")


class Models(BaseModel):
    like: Combined | None = None
    quality: QualityModel | None = None
    standings: Standings


def served_models(conn: Connection, site: Site) -> Served[Models] | None:
    return in_service(conn, site, KIND, _load)


def _load(files: dict[str, bytes]) -> Models:
    return Models.model_validate_json(files[FILE_NAME])
