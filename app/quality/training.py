"""Trains the like and the quality model on a site's answers and labels."""

import numpy as np

from app.accounts.sites import Site
from app.base.database import Connection
from app.base.errors import NotEnoughData
from app.quality.readings import Readings
from app.quality.samples import TRAINED, readings_with_habits, sample_readings
from app.quality.served import FILE_NAME, KIND, LikeStanding, Models, QualityStanding, Standings
from app.training.cluster import parallel
from app.training.store import publish
from models_core.preference.combined import Combined
from models_core.preference.quality import QualityModel
from models_core.preference.readings import Flags, Floats, numbered
from models_core.preference.validation import validate_like, validate_quality

MIN_ANSWERS, MIN_OF_EACH_ANSWER = 50, 10
MIN_OF_EACH_QUALITY = 5
# With this many of each kind from its own readers, a site no longer needs what it imported.
OWN_ANSWERS_OF_EACH, OWN_ARTICLES_OF_EACH = 75, 20
MAX_SHUFFLES = 5
SHUFFLED_READINGS = 20_000


def train_quality(conn: Connection, site: Site) -> tuple[int, Standings]:
    """Put in service whichever of the two models the data allows, and give their version."""
    labelled = sample_readings(conn, site, size=TRAINED)[0]
    models = fit_models(site, readings_with_habits(conn, site), labelled)
    files = {FILE_NAME: models.model_dump_json().encode()}
    scores = models.standings.model_dump()
    return publish(conn, site, KIND, files, scores, in_service=True), models.standings


def fit_models(site: Site, answered: Readings, labelled: Readings) -> Models:
    """Each with its cross-validated scores. Raises NotEnoughData if neither can be fitted."""
    models = Models(standings=Standings())
    standings = models.standings
    with parallel():
        try:
            models.like, standings.like = _fit_like(site, answered)
            standings.notices += [f"Like model: {text}" for text in standings.like.notices]
        except NotEnoughData as lack:
            standings.notices.append(str(lack))
        try:
            models.quality, standings.quality = _fit_quality(site, labelled.clicks)
            standings.notices += [f"Quality model: {text}" for text in standings.quality.notices]
        except NotEnoughData as lack:
            standings.notices.append(str(lack))
    if not (models.like or models.quality):
        raise NotEnoughData(" ".join(standings.notices))
    return models


def answered_rows(readings: Readings) -> tuple[Floats, Flags, Readings]:
    """The matrix of the readings to learn from, whether each was liked, and those readings."""
    chosen = ~np.isnan(readings.liked) & ~np.isnan(readings.behaviours).all(axis=1)
    own = chosen & (readings["imported"] == 0)
    if min(_of_each(readings.liked[own] == 1)) >= OWN_ANSWERS_OF_EACH:
        chosen = own
    return readings.matrix()[chosen], readings.liked[chosen] == 1, readings.where(chosen)


def shuffles_for(readings: int, most: int = MAX_SHUFFLES) -> int:
    """Many readings give a steady score without repeats."""
    return min(max(SHUFFLED_READINGS // readings, 1), most)


def _fit_like(site: Site, readings: Readings) -> tuple[Combined, LikeStanding]:
    matrix, liked, used = answered_rows(readings)
    dislikes, likes = _of_each(liked)
    if len(liked) < MIN_ANSWERS or min(dislikes, likes) < MIN_OF_EACH_ANSWER:
        raise NotEnoughData(
            f"The like model needs {MIN_ANSWERS} readings with an answer, {MIN_OF_EACH_ANSWER} "
            f"each of likes and dislikes; there are {likes} and {dislikes}. Turn on the survey "
            'with data-survey="0.05" on the script tag, or run: '
            f"readgauge import readings FILE --site {site.domain}."
        )
    scores = validate_like(matrix, liked, used["reader"], shuffles_for(len(liked)))
    standing = LikeStanding(**dict(scores), confirmed=not used["imported"].any())
    return Combined.fit(matrix, liked), standing


def _fit_quality(site: Site, clicks: Readings) -> tuple[QualityModel, QualityStanding]:
    used = clicks.where(~np.isnan(clicks["quality"]) & ~np.isnan(clicks.behaviours).all(axis=1))
    own = used.where(used["imported"] == 0)
    if min(_of_each(_by_article(own)[1])) >= OWN_ARTICLES_OF_EACH:
        used = own
    articles, is_high = _by_article(used)
    low, high = _of_each(is_high)
    if min(low, high) < MIN_OF_EACH_QUALITY:
        raise NotEnoughData(
            f"The quality model needs labelled articles that have been read, {MIN_OF_EACH_QUALITY} "
            f"each of high and low quality; there are {high} and {low}. Label some in the "
            f"dashboard, or run: readgauge import labels FILE --site {site.domain}."
        )
    scores = validate_quality(used.behaviours, articles, is_high, shuffles_for(len(used)))
    standing = QualityStanding(**dict(scores), confirmed=not used["imported"].any())
    return QualityModel.fit(used.behaviours, articles, is_high), standing


def _by_article(readings: Readings) -> tuple[np.ndarray, Flags]:
    articles = numbered(readings["article"])
    return articles, np.bincount(articles, readings["quality"]) > 0


def _of_each(flags: Flags) -> tuple[int, int]:
    return int((~flags).sum()), int(flags.sum())
