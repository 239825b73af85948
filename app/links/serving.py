"""The link model in service. Loading one brings in SciPy, so that waits until it is used."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from app.accounts.sites import Site
from app.base.database import Connection
from app.links.pages import load_pages, stamp_of
from app.links.replies import LinkModelName
from app.training import store
from models_core.links.codes import find
from models_core.links.pages import Place
from models_core.links.texts import read

if TYPE_CHECKING:
    from models_core.links.model import LinkModel
    from models_core.links.profiles import Profiles

KIND = "links"
MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class SiteModel:
    model: "LinkModel"
    _profiles: dict[tuple[int, int], Any] = field(default_factory=dict)

    def fresh_profiles(self, conn: Connection, site: Site, targets: Sequence[Any]) -> "Profiles":
        """Of those `find_articles` that are new or edited since training. Each is read once."""
        known = self.model.archive.profiles
        rows = find(known["key"], np.array([target.key for target in targets], np.int64))
        learnt = np.where(rows >= 0, known["stamp"][rows].astype(np.int64), -1).tolist()
        names = ((target.key, stamp_of(target.revision, target.title)) for target in targets)
        wanted = sorted(name for name, stamp in zip(names, learnt, strict=True) if name[1] != stamp)
        found = {name: self._profiles.get(name) for name in wanted}
        if missing := {name[0]: name for name, profile in found.items() if profile is None}:
            texts = list(map(read, load_pages(conn, site, list(missing), with_links=False)))
            for profile in self.model.archive.lexicon.profiles(texts):
                found[missing[profile["key"]]] = profile.tobytes()
            if len(self._profiles) > MOST_REMEMBERED:
                self._profiles.clear()
            self._profiles.update(found)
        return np.frombuffer(b"".join(filter(None, found.values())), known.dtype)


Served = store.Served[SiteModel]

ARTICLES = """SELECT id AS key, public_id AS id, url, title,
                     (SELECT revision FROM article_texts WHERE article_id = articles.id)
              FROM articles WHERE merged_into IS NULL AND kind <> 'page'"""


def find_articles(conn: Connection, places: Sequence[Place]) -> dict[Place, Any]:
    keys = [place for place in places if isinstance(place, int)]
    # By the index, also while a table that an import has just filled has no statistics.
    query = f"""SELECT a.* FROM unnest(%b::int[]) AS wanted,
                LATERAL ({ARTICLES} AND articles.id = wanted LIMIT 1) AS a"""
    rows = conn.execute(query, [keys], binary=True)
    return {row.key: row for row in rows.fetchall()}


def newest_articles(conn: Connection, site: Site, limit: int) -> dict[Place, Any]:
    query = f"{ARTICLES} AND site_id = %s ORDER BY key DESC LIMIT %s"
    rows = conn.execute(query, [site.id, limit], binary=True)
    return {row.key: row for row in rows.fetchall()}


def id_of(articles: dict[Place, Any], place: Place) -> str | None:
    return articles[place].id if place in articles else None


def _load(files: dict[str, bytes]) -> SiteModel:
    from models_core.links.model import LinkModel

    return SiteModel(LinkModel.from_files(files))


def model_in_service(conn: Connection, site: Site) -> Served | None:
    return store.in_service(conn, site, KIND, _load)


def model_name(served: Served | None) -> LinkModelName | None:
    return LinkModelName.model_validate(served, from_attributes=True) if served else None
