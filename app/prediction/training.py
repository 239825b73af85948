"""Trains a site's engagement model, and puts it in service unless it is worse than the last."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.prediction.corpus import load_corpus
from app.prediction.evaluation import Score, score_targets
from app.prediction.serving import KIND, Served, SiteModel, model_in_service
from app.prediction.unseen import HeldOut, fold_file, replace_held_out, unseen_predictions
from app.training import cluster, store
from models_core.engagement import scores
from models_core.engagement.targets import TARGETS, Floats, Outcomes
from models_core.engagement.training import train
from models_core.engagement.validation import Progress

# Refitting alone moves the skill about this much, and of two equals the newer knows more.
TIE = 0.01
REAL_SKILL = 0.1
# On n articles, luck explains less than this many nths of the variance.
LUCK = 10


class Trained(BaseModel):
    version: int
    articles: int
    scores: dict[str, Score]
    refusal: str | None = Field(description="Why it is not in service, if it is not.")


def train_engagement(
    conn: Connection, site: Site, *, force: bool = False, progress: Progress | None = None
) -> Trained:
    """Commits `conn` before it fits. With `force`, even a worse model goes into service."""
    checksums, vocabulary, corpus = load_corpus(conn, site)
    keys = list(checksums)
    with cluster.parallel():
        predictor, held_out, fold_models = train(vocabulary, corpus, progress)
    coverage = scores.coverage_by_fold(held_out, corpus.outcomes.values, corpus.folds)
    by_target = score_targets(held_out, corpus.outcomes, coverage)

    with conn.transaction():
        refusal = None
        if not force and (served := model_in_service(conn, site)):
            found = unseen_predictions(conn, site, served, keys)
            former = np.array([found.get(key, np.full(len(TARGETS), np.nan)) for key in keys])
            refusal = _refusal(served, former, held_out, corpus.outcomes)
        files = SiteModel(predictor, np.array(keys, np.int32)).to_files()
        files |= {fold_file(fold): saved for fold, saved in fold_models.items()}
        recorded = {"articles": len(keys), "refusal": refusal, **by_target}
        version = store.publish(conn, site, KIND, files, recorded, in_service=not refusal)
        if not refusal:
            rows = map(HeldOut, corpus.folds.tolist(), checksums.values(), held_out.tolist())
            replace_held_out(conn, site, dict(zip(keys, rows, strict=True)))
    return Trained(version=version, articles=len(keys), scores=by_target, refusal=refusal)


def _refusal(served: Served, former: Floats, new: Floats, outcomes: Outcomes) -> str | None:
    """Both sets of predictions are for the same articles, and were made without their readers."""
    skills = np.column_stack([scores.skill(values, outcomes) for values in (former, new)])
    before, now = np.nan_to_num(scores.known_mean(skills))
    if now < before - TIE:
        return (
            f"On the same articles it explains {now:.0%} of the differences between them, "
            f"and version {served.version} explains {before:.0%}."
        )
    # Against scrambled figures any real model loses to their average, which proves nothing.
    once = np.array(
        [[served.scores[t][key] for t in TARGETS] for key in ("skill", "articles")], float
    )
    lost = _beats_chance(*once) & (skills[:, 0] < 0)
    if lost.any() and not _beats_chance(skills[:, 1], outcomes.known.sum(axis=0)).any():
        return (
            f"It finds no link between the texts and their figures, and version {served.version} "
            "did. Check the latest import."
        )
    return None


def _beats_chance(skill: Floats, n_articles: Floats) -> NDArray[np.bool_]:
    return (skill >= REAL_SKILL) & (skill * n_articles >= LUCK)
