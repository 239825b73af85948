"""How far editors agree with each other and with readers, and what they say of titles."""

from collections import defaultdict

import numpy as np
from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.quality.labels import ASPECTS, persuasion_verdict, qualities
from app.quality.readings import likes, quality_of
from models_core.preference.readings import Floats
from models_core.preference.significance import Contrast, contrast, fleiss_kappa

READERS_MEASURES = ("perceived_quality", "title_consistency")


class RaterAgreement(BaseModel):
    articles: int
    articles_with_several_raters: int
    kappa: float | None = Field(description="Fleiss' κ: 0 is chance, 1 is full agreement.")


class ReaderAgreement(BaseModel):
    """The editors' verdict against whether the readers' mean answer is over 3."""

    articles: int
    agreeing: float | None
    kappa: float | None


class LabelAnalysis(BaseModel):
    low: int = Field(description="Articles with this verdict.")
    high: int
    raters: dict[str, RaterAgreement]
    readers: dict[str, ReaderAgreement]
    title_persuasion: Contrast


def analyse_labels(conn: Connection, site: Site) -> LabelAnalysis:
    known = qualities(conn, site)
    columns = ", ".join(f"{name}::int" for name in ASPECTS)
    rows = conn.execute(
        f"SELECT article_id, {columns} FROM labels WHERE site_id = %s", [site.id]
    ).fetchall()
    articles, *ratings = np.array(rows, float).reshape(-1, len(ASPECTS) + 1).T
    votes = defaultdict(list)
    for row in rows:
        votes[row.article_id].append(row.title_persuasion)
    persuasion = np.array([persuasion_verdict(given) for given in votes.values()], float)
    averages = ", ".join(f"avg({name})::float8 AS {name}" for name in READERS_MEASURES)
    means = conn.execute(
        f"""SELECT article_id, {averages}
            FROM readings WHERE site_id = %s AND article_id = ANY(%s::int[]) GROUP BY article_id""",
        [site.id, list(known)],
    ).fetchall()
    answered, *answers = np.array(means, float).reshape(-1, len(READERS_MEASURES) + 1).T
    return LabelAnalysis(
        low=len(known) - sum(known.values()),
        high=sum(known.values()),
        raters={
            name: _among_raters(articles, given)
            for name, given in zip(ASPECTS, ratings, strict=True)
        },
        readers={
            name: _with_readers(quality_of(answered, known), likes(given))
            for name, given in zip(READERS_MEASURES, answers, strict=True)
        },
        title_persuasion=contrast(persuasion, quality_of(list(votes), known)),
    )


def _among_raters(articles: Floats, ratings: Floats) -> RaterAgreement:
    counts = np.unique(articles[~np.isnan(ratings)], return_counts=True)[1]
    return RaterAgreement(
        articles=len(counts),
        articles_with_several_raters=(counts > 1).sum(),
        kappa=fleiss_kappa(articles, ratings),
    )


def _with_readers(editors: Floats, readers: Floats) -> ReaderAgreement:
    asked = ~np.isnan(readers)
    return ReaderAgreement(
        articles=asked.sum(),
        agreeing=(editors == readers)[asked].mean() if asked.any() else None,
        kappa=fleiss_kappa(np.tile(np.arange(len(editors)), 2), np.append(editors, readers)),
    )
