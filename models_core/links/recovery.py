"""Tests suggestions: with a page's links taken out, how many of them come back?"""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from models_core.links.archive import Archive
from models_core.links.candidates import Draft
from models_core.links.corpus import Corpus
from models_core.links.examples import Example
from models_core.links.phrases import Phrases, match_titles, whole_titles
from models_core.links.suggester import fit_suggester

MOST_SUGGESTIONS = 100
FIRST = 10


class Recovered(BaseModel):
    suggested: float = Field(description="For each page.")
    precision: float | None = Field(description="The share of suggestions that the page had.")
    links: float = Field(description="The share of its links to articles that come back.")
    clicks: float = Field(description="The share of the clicks on those that the same links got.")


class Recovery(BaseModel):
    all: Recovered
    first_ten: Recovered


Counts = dict[str, list[list[list[float]]]]
"""By method: page × (all, the first) × the fields of `Recovered`, with hits for `precision`."""


def count_recovered(
    corpus: Corpus, archive: Archive, kept: Sequence[Example], held: Sequence[Example]
) -> Counts:
    """Neither the links nor the clicks of the `held` pages are learnt from."""
    counted = ~np.isin(np.arange(len(corpus.texts)), [page.row for page in held])
    suggester = fit_suggester(corpus, archive, kept, counted)
    titles = Phrases.of(whole_titles(corpus.profiles["key"], corpus.profiles["title"]))
    counts: Counts = {"served": [], "title_matching": []}
    for page in held:
        text = corpus.texts[page.row]
        clicks = zip(text.places, page.clicks.tolist(), strict=True)
        removed = {place: count for place, count in clicks if isinstance(place, int)}
        if not any(removed.values()):
            continue
        draft = Draft(corpus.profiles[page.row], text.codes)
        proposed = (
            suggester.suggest(draft, MOST_SUGGESTIONS, counted=counted),
            match_titles(titles, text.codes, [text.page.key], MOST_SUGGESTIONS),
        )
        for rows, proposals in zip(counts.values(), proposed, strict=True):
            keys = [proposal.key for proposal in proposals]
            rows.append([_count(keys, removed), _count(keys[:FIRST], removed)])
    return counts


def summarise(pages: list[list[list[float]]]) -> Recovery:
    whole, first = (
        Recovered(
            suggested=suggested,
            precision=hits / suggested if suggested else None,
            links=links,
            clicks=clicks,
        )
        for suggested, hits, links, clicks in np.mean(pages, axis=0)
    )
    return Recovery(all=whole, first_ten=first)


def _count(keys: list[int], removed: dict[int, float]) -> list[float]:
    back = [removed[key] for key in keys if key in removed]
    return [len(keys), len(back), len(back) / len(removed), sum(back) / sum(removed.values())]
