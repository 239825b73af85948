"""Predicts published articles, each by a model that has not seen its readers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from app.accounts.sites import Site
from app.articles.bulk import copy_rows
from app.articles.catalogue import articles_by_key
from app.articles.corpus import stream_texts
from app.base.database import Connection
from app.prediction.examples import draft_of
from app.prediction.serving import KIND, Served
from app.training import store
from models_core.engagement.draft import Draft
from models_core.engagement.targets import Floats

MOST_REMEMBERED = 10_000


class HeldOut(NamedTuple):
    """An article that the model learnt from, as cross-validation saw it."""

    fold: int
    checksum: int
    predicted: list[float]


def fold_file(fold: int) -> str:
    return f"{store.ON_DEMAND}fold-{fold}.npz"


def unseen_predictions(
    conn: Connection, site: Site, served: Served, keys: Iterable[int]
) -> dict[int, Floats]:
    """Of today's texts. An article that the model learnt from goes to the model of its fold."""
    wanted = list(keys)
    rows = conn.execute(
        """SELECT article_id, fold, checksum, predicted
           FROM held_out_predictions JOIN articles ON id = article_id
           WHERE site_id = %s AND id = ANY(%b::int[])""",
        [site.id, wanted],
        binary=True,
    )
    held_out = {key: HeldOut(*rest) for key, *rest in rows.fetchall()}
    found = {key: np.array(row.predicted) for key, row in held_out.items()}
    new: dict[int, Draft] = {}
    edited: dict[int, dict[int, Draft]] = defaultdict(dict)
    for article in stream_texts(conn, site, wanted):
        if any(article.paragraphs):
            draft, row = draft_of(article.title, article), held_out.get(article.key)
            if row is None:
                new[article.key] = draft
            elif row.checksum != draft.checksum:
                edited[row.fold][article.key] = draft
    if new:
        predictor = served.model.predictor
        found |= zip(new, predictor.model.predict(predictor.read(new.values())), strict=True)
    for fold, drafts in edited.items():
        found |= _predict_edited(conn, site, served, fold, drafts)
    return found


def _predict_edited(
    conn: Connection, site: Site, served: Served, fold: int, drafts: Mapping[int, Draft]
) -> dict[int, Floats]:
    """The folds' models are too large to keep in memory, so their answers are kept."""
    from models_core.engagement.model import EngagementModel

    remembered = served.model.edited
    names = {key: (fold, draft.checksum) for key, draft in drafts.items()}
    found = {key: own for key, name in names.items() if (own := remembered.get(name)) is not None}
    missing = [key for key in drafts if key not in found]
    # The file is gone if another version has just taken over.
    if missing and (saved := store.read_file(conn, site, KIND, served.version, fold_file(fold))):
        texts = served.model.predictor.read(drafts[key] for key in missing)
        found |= zip(missing, EngagementModel.from_bytes(saved).predict(texts), strict=True)
        if len(remembered) > MOST_REMEMBERED:
            remembered.clear()
        remembered.update({names[key]: found[key] for key in missing})
    return found


def replace_held_out(conn: Connection, site: Site, held_out: Mapping[int, HeldOut]) -> None:
    conn.execute(
        "DELETE FROM held_out_predictions USING articles WHERE id = article_id AND site_id = %s",
        [site.id],
    )
    columns = {"article_id": "int4", "fold": "int2", "checksum": "int8", "predicted": "float8[]"}
    # Articles may have been deleted while the model was trained.
    rows = ((key, *held_out[key]) for key in articles_by_key(conn, site, held_out))
    copy_rows(conn, "held_out_predictions", columns, rows)
