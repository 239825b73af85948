"""The engagement model in service. Loading one brings in SciPy, so that waits until it is used."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from app.accounts.sites import Site
from app.base.database import Connection
from app.base.errors import NotEnoughData
from app.prediction.examples import find_examples
from app.prediction.replies import ModelName
from app.training import store
from models_core.engagement.targets import BOUNCE, DEEP, DWELL, READ_RATE, TARGETS, Floats

if TYPE_CHECKING:
    from models_core.engagement.predictor import Predictor

KIND = "engagement"
_KEYS_FILE = "articles.int32"
_ENOUGH_TO_TELL = 200


@dataclass(frozen=True)
class SiteModel:
    predictor: "Predictor"
    keys: NDArray[np.int32]
    """The article behind each row of the predictor's archive."""
    edited: dict[tuple[int, int], Floats] = field(default_factory=dict)
    """Predictions for texts that changed after training, by fold and checksum."""

    def to_files(self) -> dict[str, bytes]:
        return self.predictor.to_files() | {_KEYS_FILE: self.keys.astype("<i4").tobytes()}

    @property
    def main_target(self) -> int:
        """The measure that best says whether an article is read, of those that the site has."""
        known = np.isfinite(self.predictor.archive.usual)
        return next(t for t in (READ_RATE, DEEP, DWELL, BOUNCE, *range(len(TARGETS))) if known[t])


Served = store.Served[SiteModel]


def _load(files: dict[str, bytes]) -> SiteModel:
    from models_core.engagement.predictor import Predictor

    return SiteModel(Predictor.from_files(files), np.frombuffer(files[_KEYS_FILE], "<i4"))


def model_in_service(conn: Connection, site: Site) -> Served | None:
    return store.in_service(conn, site, KIND, _load)


def require_model(conn: Connection, site: Site) -> Served:
    """Raises NotEnoughData, saying what is missing."""
    if served := model_in_service(conn, site):
        return served
    find_examples(conn, site, _ENOUGH_TO_TELL)
    raise NotEnoughData(
        f"{site.domain} has enough articles but no engagement model yet. The worker will train "
        f"one within six hours, or run: readgauge train engagement --site {site.domain}"
    )


def model_name(served: Served) -> ModelName:
    return ModelName(
        version=served.version, trained_at=served.trained_at, articles=len(served.model.keys)
    )
