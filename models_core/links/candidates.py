"""The links that a text could have, and what speaks for each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_core.links.archive import Archive
from models_core.links.codes import Codes
from models_core.links.features import Table, share_among
from models_core.links.pages import Floats, Rows
from models_core.links.phrases import Matches
from models_core.links.profiles import Profiles

MOST_CANDIDATES = 400
# A page this like the draft is the draft.
SAME_TEXT = 0.97


class Candidates(NamedTuple):
    matches: Matches
    table: Table
    guesses: Floats
    """Log-odds by a rule of thumb, which the trees correct as far as the site's links allow."""


class Draft(NamedTuple):
    profile: Any
    codes: Codes
    """Of the text that is free to be linked."""
    barred: Sequence[int] = ()
    """Keys of the pages that it links to already."""


def find_candidates(
    archive: Archive,
    draft: Draft,
    matches: Matches,
    counted: NDArray[np.bool_],
    fresh: Profiles | None = None,
) -> Candidates:
    """Only the links and clicks of `counted` pages are used."""
    source = draft.profile
    matches = matches.take(~np.isin(matches.entries["key"], [source["key"], *draft.barred]))
    wording, guesses = _wording(archive, draft, matches)
    best = np.argsort(-guesses, kind="stable")[:MOST_CANDIDATES]
    matches, wording, guesses = matches.take(best), wording[best], guesses[best]

    keys, each = np.unique(matches.entries["key"], return_inverse=True)
    targets = archive.profiles_of(keys.tolist(), fresh)
    cosines = archive.lexicon.cosines(source, targets)
    has_its_title = (targets["title"] == source["title"]).all(axis=1) & source["title"].any()
    is_other = (cosines < SAME_TEXT) & ~has_its_title
    age = source["day"] - targets["day"]
    pull = archive.pull(archive.nodes(keys.tolist()), archive.kin(source), counted)
    about_targets = np.column_stack(
        [
            cosines,
            targets["vector"] @ source["vector"],
            share_among(targets["title"], source["title"][None]),
            targets["length"],
            age,
            *pull.swapaxes(0, 1),
        ]
    )
    rivals = _best_for_phrase(matches, cosines[each])
    table = np.column_stack([wording, about_targets[each], cosines[each] - rivals])
    guesses = guesses + 6 * np.minimum(cosines[each], 0.4)
    kept = (is_other & ~(age < -1))[each]
    return Candidates(matches.take(kept), table[kept].astype(np.float32), guesses[kept])


def _wording(archive: Archive, draft: Draft, matches: Matches) -> tuple[Floats, Floats]:
    entries, starts, ends = matches.entries, matches.starts, matches.starts + matches.lengths
    rarity = _sums(archive.lexicon.rarity_of, draft.codes, starts, ends)
    _, phrase, rivals = np.unique(entries["hash"], return_inverse=True, return_counts=True)
    links = np.bincount(phrase, entries["links"])[phrase]
    link_rate = entries["links"] / (np.maximum(entries["pages"], links) + 1)
    longest = np.zeros(len(draft.codes), np.intp)
    is_name = entries["is_title"] + entries["links"] > 0
    for edge in (starts, ends - 1):
        np.maximum.at(longest, edge[is_name], matches.lengths[is_name])
    columns = [
        *(entries[name] for name in ("is_title", "coverage", "links", "pages")),
        *(link_rate, links / (entries["pages"] + 1), entries["links"] / (links + 0.5)),
        *(rivals[phrase], rarity, matches.lengths, matches.mentions),
        *(starts, starts / len(draft.codes), np.full(len(starts), len(draft.codes))),
        np.maximum(longest[starts], longest[ends - 1]) - matches.lengths,
    ]
    guesses = -7 + 1.5 * entries["is_title"] + 2 * entries["coverage"] + 4 * np.sqrt(link_rate)
    guesses += 0.25 * np.minimum(rarity, 10) + 0.5 * (matches.lengths > 1)
    return np.column_stack(columns), guesses


def _sums(value_of: Any, codes: Codes, starts: Rows, ends: Rows) -> Floats:
    """Over the words of each phrase."""
    places = starts[:, None] + np.arange((ends - starts).max(initial=0))
    rows, columns = np.nonzero(places < ends[:, None])
    return np.bincount(rows, value_of(codes[places[rows, columns]]), len(starts)).astype(float)


def _best_for_phrase(matches: Matches, values: Floats) -> Floats:
    _, phrase = np.unique(matches.entries["hash"], return_inverse=True)
    best = np.zeros(len(values))
    np.maximum.at(best, phrase, values)
    return best[phrase]
