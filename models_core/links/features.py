"""What the trees know of each link, by group. Training and serving share this one path."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_core.links.archive import Archive
from models_core.links.codes import BREAK, Codes, find
from models_core.links.pages import Flags, Floats, Rows
from models_core.links.profiles import Profiles
from models_core.links.texts import Text
from models_core.topics.fitted import TransitionModel

Table = NDArray[np.float32]
Features = dict[str, Table]
"""Links × columns, for each group."""

TOPICS = ("destination_topics", "source_topics", "transition_topics")
GROUPS = ("anchor", "categories", "similarity", "graph", "pull", "inbound", *TOPICS)
WITHOUT_TOPICS = GROUPS[: -len(TOPICS)]
MOST_SECTIONS = 16


@dataclass(frozen=True)
class Describer:
    archive: Archive

    def describe(
        self, text: Text, source: Any, targets: Profiles, counted: NDArray[np.bool_] | None = None
    ) -> Features:
        """All but the TOPICS. Only `counted` pages' clicks are used, and never the page's own."""
        archive = self.archive
        nodes, (own,) = archive.nodes(text.places), archive.nodes([text.page.key])
        others = np.arange(len(archive.profiles)) != own
        counted = others if counted is None else others & counted
        into = archive.into(own) * counted
        linking, *_, sending = into
        weighings = [*archive.kin(source), archive.sharing_links(nodes), linking, sending]
        pull = archive.pull(nodes, weighings, counted)
        # Links compete, so each one's pull is also taken as a share of the page's.
        shares = pull[:, :, :1] - np.log(np.exp(pull[:, :, :1]).sum(axis=0))
        *elsewhere, on_linking, on_sending = np.concatenate([pull, shares], axis=2).swapaxes(0, 1)
        similarity = np.column_stack(
            [archive.lexicon.cosines(source, targets), targets["vector"] @ source["vector"]]
        )
        is_ours = [isinstance(place, int) or not place.startswith("//") for place in text.places]
        groups = {
            "anchor": [
                text.placement,
                share_among(text.anchors, targets["title"]),
                share_among(targets["title"], text.anchors),
            ],
            "categories": [
                is_ours,
                targets["section"] == source["section"],
                share_among(targets["tags"], source["tags"][None]),
                targets["section"][:, None] == self._sections,
                np.tile(source["section"] == self._sections, (len(nodes), 1)),
            ],
            "similarity": [
                _with_standing(similarity),
                self._title_weights(source, targets),
                share_among(targets["title"], source["title"][None]),
                targets["length"],
                source["day"] - targets["day"],
                targets["vector"][:, :16],
            ],
            "graph": [archive.neighbourhood(nodes)],
            "pull": [*elsewhere, _with_standing(pull[:, 0, [0, -1]])[:, 2:]],
            "inbound": [on_linking, on_sending, _ways_in(into, nodes, pull[:, 0, -1], counted)],
        }
        tables = {name: np.column_stack(parts).astype(np.float32) for name, parts in groups.items()}
        return tables if linking.any() else as_draft(tables)

    def _title_weights(self, source: Any, targets: Profiles) -> Floats:
        """How much each target is about the words of the source's title."""
        is_named = np.zeros(len(self.archive.lexicon.codes) + 1)
        is_named[find(self.archive.lexicon.codes, source["title"])] = 1
        return (is_named[targets["words"]] * targets["weights"]).sum(axis=1)

    @cached_property
    def _sections(self) -> Codes:
        sections, pages = np.unique_counts(self.archive.profiles["section"])
        return sections[np.argsort(-pages, kind="stable")[:MOST_SECTIONS]]


def topic_features(topics: TransitionModel, counts: csr_array, pairs: Rows) -> Features:
    """The TOPICS, for pairs of rows of pages × words `counts`."""
    source, destination, transition = topics.transform_pairs(counts, pairs)
    overlap = np.sqrt(source * destination).sum(axis=1)
    tables = destination, source, np.column_stack([transition, overlap])
    return {name: table.astype(np.float32) for name, table in zip(TOPICS, tables, strict=True)}


def as_table(features: Features, groups: Sequence[str]) -> Table:
    return np.hstack([features[name] for name in groups])


def as_draft(features: Features) -> Features:
    """As if no page linked to the source yet."""
    return features | {"inbound": np.full_like(features["inbound"], np.nan)}


def _ways_in(into: Floats, nodes: Rows, linked_share: Floats, counted: Flags) -> Floats:
    """How well the source is linked to and clicked on, and what each destination does for it."""
    linking, _, drawn, even, _, sending = into
    share, arrivals = linking.sum() / (counted.sum() + 1), sending @ sending
    back = np.where(nodes < len(linking), nodes, -1)
    linked, drawn, even, sending = np.pad([linking, drawn, even, sending], ((0, 0), (0, 1)))[
        :, back
    ]
    return np.column_stack(
        [
            *(linked, (drawn + 1e-6) / (even + 1e-6), sending**2 / (arrivals + 3)),
            *np.tile([[share], [arrivals / (counted.sum() + 1)]], len(nodes)),
            np.log((linked_share + 1e-4) / (share + 1e-4)),
        ]
    )


def share_among(rows: Codes, others: Codes) -> Floats:
    """The share of each padded row's codes that the other row has too."""
    is_code = rows != BREAK
    shared = (rows[:, :, None] == others[:, None, :]).any(axis=2) & is_code
    return shared.sum(axis=1) / np.maximum(is_code.sum(axis=1), 1)


def _with_standing(columns: Floats) -> Floats:
    """Links compete, so each value is also held against the best and ranked on its page."""
    ranks = (-columns).argsort(axis=0, kind="stable").argsort(axis=0)
    return np.hstack([columns, columns - columns.max(axis=0), ranks])
