"""Finds the phrases of a draft that are worth linking, as the site's editors and readers would."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from models_core.links.archive import Archive
from models_core.links.candidates import Draft, find_candidates
from models_core.links.examples import Example
from models_core.links.features import Table
from models_core.links.forest import Forest
from models_core.links.pages import Floats
from models_core.links.phrases import Matches, Phrases, Proposal, choose, link_texts, title_parts
from models_core.links.profiles import Profiles
from models_core.links.texts import Text

if TYPE_CHECKING:
    from models_core.links.corpus import Corpus

MOST_PRACTICE_PAGES = 500
LEAST_LINKS_TO_LEARN = 100
LEAST_SCORE = 0.04
ROUNDS = 120
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 24,
    "lambda_l2": 10,
    "feature_fraction": 0.5,
}


@dataclass(frozen=True)
class Suggester:
    archive: Archive
    phrases: Phrases
    trees: Forest | None

    def suggest(
        self,
        draft: Draft,
        limit: int,
        fresh: Profiles | None = None,
        counted: NDArray[np.bool_] | None = None,
    ) -> list[Proposal]:
        """`fresh` holds the pages that came or changed after training."""
        matches = self.phrases.match(draft.codes)
        if fresh is not None and len(fresh):
            matches = self._with_new_titles(matches, draft, fresh)
        if counted is None:
            counted = self.archive.profiles["key"] != draft.profile["key"]
        matches, table, odds = find_candidates(self.archive, draft, matches, counted, fresh)
        if self.trees and len(table):
            odds = odds + self.trees.raw_scores(table)
        scores, entries = expit(odds), matches.entries
        # A page that nobody has linked to yet must get its first chance.
        is_named = (entries["is_title"] > 0) & (matches.lengths > 1)
        is_named |= (entries["is_title"] > 0) & (entries["key"] > self.archive.profiles["key"][-1])
        return choose(matches, scores * (is_named | (scores >= LEAST_SCORE)), limit)

    def _with_new_titles(self, known: Matches, draft: Draft, fresh: Profiles) -> Matches:
        """A former title stops standing for its page, unless links have used those words."""
        lexicon, learnt = self.archive.lexicon, self.archive.profiles_of(fresh["key"].tolist())
        fresh = fresh[(fresh["title"] != learnt["title"]).any(axis=1)]
        if not len(fresh):
            return known
        is_former = np.isin(known.entries["key"], fresh["key"]) & (known.entries["links"] == 0)
        matches = Phrases.of(title_parts(fresh, lexicon)).match(draft.codes)
        word_pages = len(self.archive.profiles) / np.exp(
            lexicon.rarity_of(draft.codes[matches.starts])
        )
        matches.entries["pages"] = np.where(
            matches.lengths == 1, word_pages, self.phrases.pages_with(matches.entries["hash"])
        )
        return known.take(~is_former).joined(matches)


def fit_suggester(
    corpus: "Corpus", archive: Archive, examples: Sequence[Example], counted: NDArray[np.bool_]
) -> Suggester:
    """From the links of `counted` pages. It practises on some as if their links were unknown."""
    texts = corpus.texts
    titles = title_parts(corpus.profiles, corpus.lexicon)

    def phrases_of(pages: NDArray[np.bool_]) -> Phrases:
        links = link_texts([texts[row] for row in np.flatnonzero(pages)])
        links["links"] *= len(pages) / pages.sum()
        return Phrases.of(titles, links)

    phrases = phrases_of(counted)
    phrases.count_pages(texts)

    linking = np.flatnonzero(counted & [bool(text.places) for text in texts])
    practice = np.random.default_rng(0).permutation(linking)[: len(linking) // 3]
    practice = practice[:MOST_PRACTICE_PAGES]
    rest = counted & ~np.isin(np.arange(len(texts)), practice)
    known = phrases_of(rest)
    known.entries["pages"] = np.maximum(phrases.pages_with(known.entries["hash"]) - 1, 0)
    shares = {example.row: example.shares for example in examples}
    parts = []
    for row in practice:
        text = texts[row]
        draft = Draft(corpus.profiles[row], text.codes)
        matches, table, odds = find_candidates(archive, draft, known.match(text.codes), rest)
        # A link that readers click counts for more, and one that they pass over for less.
        lifts = shares[row] * len(text.places) if row in shares else np.ones(len(text.places))
        worth = dict(zip(text.places, np.minimum(0.5 + lifts / 2, 4), strict=True))
        worths = [worth.get(key, 0) for key in matches.entries["key"].tolist()]
        parts.append((table, odds, np.array(worths) * _is_own_wording(matches, text)))
    return Suggester(archive, phrases, _fit_trees(parts))


def _is_own_wording(matches: Matches, text: Text) -> NDArray[np.bool_]:
    """Where a page's link text is among the matches, no other phrase for its target is right."""
    own = set(link_texts([text])[["key", "hash"]].tolist())
    entries = matches.entries
    is_own = np.array([pair in own for pair in entries[["key", "hash"]].tolist()], bool)
    return is_own | ~np.isin(entries["key"], entries["key"][is_own])


def _fit_trees(parts: list[tuple[Table, Floats, Floats]]) -> Forest | None:
    import lightgbm

    from models_core.links.trees import SETTINGS

    if sum(np.count_nonzero(worths) for *_, worths in parts) < LEAST_LINKS_TO_LEARN:
        return None
    table, odds, worths = map(np.concatenate, zip(*parts, strict=True))
    weights = np.where(worths > 0, worths, 1)
    data = lightgbm.Dataset(table, worths > 0, weight=weights, init_score=odds)
    return Forest.of(lightgbm.train(SETTINGS | _SETTINGS, data, ROUNDS))
