"""A site's pages, which of them link where, and how those links drew."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_core.links.codes import find
from models_core.links.pages import Flags, Floats, Place, Rows
from models_core.links.profiles import Lexicon, Profiles, blank_profiles

if TYPE_CHECKING:
    from models_core.links.corpus import Corpus
    from models_core.links.examples import Example

# 1; its source's weight; that times its share of the interest, an even share, and the logarithm
# of their ratio; and the root of its clicks.
FIELDS = ("linked", "weight", "drawn", "even", "lift", "clicks")
LINK = np.dtype([("source", "<i4"), ("node", "<i4"), *((name, "<f4") for name in FIELDS)])
# How much more the pages that are like a source count: broadly, and narrowly.
SHARPNESS = (4, 12)


@dataclass(frozen=True)
class Archive:
    """A node is a row of `profiles`, or after those one of `others`. -1 is none."""

    lexicon: Lexicon
    profiles: Profiles
    others: list[Place]
    links: NDArray[np.void]

    @classmethod
    def of(cls, corpus: "Corpus", examples: Sequence["Example"]) -> Self:
        nodes: dict[Place, int] = {text.page.key: row for row, text in enumerate(corpus.texts)}
        sizes = [len(text.places) for text in corpus.texts]
        links = np.zeros(sum(sizes), LINK)
        links["source"] = np.repeat(np.arange(len(sizes)), sizes)
        places = (place for text in corpus.texts for place in text.places)
        links["node"] = [nodes.setdefault(place, len(nodes)) for place in places]
        links["linked"] = 1
        starts = np.cumsum([0, *sizes])
        for example in examples:
            own = links[starts[example.row] : starts[example.row + 1]]
            weight, shares = example.weight, example.shares
            own["weight"], own["drawn"], own["even"] = weight, weight * shares, weight / len(own)
            own["clicks"] = np.sqrt(example.clicks)
            own["lift"] = weight * np.log(0.3 + shares * len(own))
        return cls(corpus.lexicon, corpus.profiles, list(nodes)[len(sizes) :], links)

    @property
    def n_nodes(self) -> int:
        return len(self.profiles) + len(self.others)

    def nodes(self, places: Sequence[Place]) -> Rows:
        return np.array([self._nodes.get(place, -1) for place in places], np.intp)

    def profiles_of(self, places: Sequence[Place], fresh: Profiles | None = None) -> Profiles:
        """Blank where there is none. Those in `fresh`, which ascend by key, win."""
        keys = np.array([place if isinstance(place, int) else -1 for place in places], np.int64)
        profiles = blank_profiles(len(keys))
        for known in (self.profiles,) if fresh is None else (self.profiles, fresh):
            rows = find(self._keys if known is self.profiles else known["key"], keys)
            profiles[rows >= 0] = known[rows[rows >= 0]]
        return profiles

    def likely_section(self, source: Any) -> int:
        sections, each = np.unique(self._sections, return_inverse=True)
        return int(sections[np.bincount(each, self.kin(source)[-1]).argmax()])

    def kin(self, source: Any) -> list[NDArray[Any]]:
        """Ways to weigh the pages: all alike, by section, and by likeness to `source`."""
        # Not `@`: in a large archive BLAS would use threads, which wait long on a busy host.
        likeness = np.einsum("ij,j->i", self._vectors, source["vector"])
        by_text = [np.exp(sharpness * (likeness - 0.7)) for sharpness in SHARPNESS]
        return [np.ones_like(likeness), self._sections == source["section"], *by_text]

    def sharing_links(self, nodes: Rows) -> Floats:
        """How far each page links to the same nodes, rare ones above all."""
        rarity = self._rarity[nodes]
        shared = rarity**2 @ self._inward[nodes % (self.n_nodes + 1)]
        return (4 * shared / self._link_norms / np.linalg.norm(rarity)) ** 2

    def into(self, node: int) -> Floats:
        """FIELDS × pages, of their links to one node."""
        return self._inward[self._blocks(np.array([node]))].toarray()

    def pull(self, nodes: Rows, weighings: Sequence[NDArray[Any]], counted: Flags) -> Floats:
        """Nodes × weighings × measures of how a node draws on the `counted` pages. Where a later
        weighing has little to go by, it leans on the first."""
        weights = (np.column_stack(weighings) * counted[:, None]).astype(np.float32)
        sums = self._inward[self._blocks(nodes)] @ weights
        linked, weight, drawn, even, lift, clicks = np.split(sums, len(FIELDS))
        overall = (drawn[:, :1] + 0.02) / (even[:, :1] + 0.02)
        pull = (drawn + 0.04 * overall) / (even + 0.04)
        measures = [np.log(pull), np.log(pull / overall), np.log1p(weight), lift / (weight + 0.5)]
        measures += [clicks / (weight + 0.5), linked / (weights.sum(axis=0) + 0.5)]
        return np.stack(measures, axis=-1)

    def _blocks(self, nodes: Rows) -> Rows:
        size = self.n_nodes + 1
        return (np.arange(len(FIELDS))[:, None] * size + nodes % size).ravel()

    def neighbourhood(self, nodes: Rows) -> Floats:
        """Where a page's destinations lead on to, and how they link to one another."""
        onward = self._outward[nodes]
        is_destination = np.zeros(self.n_nodes + 1)
        is_destination[nodes[nodes >= 0]] = 1
        degrees, shared = np.diff(onward.indptr), onward @ is_destination
        cited = np.bincount(onward.indices, minlength=self.n_nodes + 1)[nodes]
        further = onward @ self._in_degrees
        return np.column_stack(
            [
                *(degrees, shared / (degrees + 1), further, further / (degrees + 1)),
                *(cited / len(nodes), cited / (self._in_degrees[nodes] + 1)),
            ]
        )

    @cached_property
    def _nodes(self) -> dict[Place, int]:
        return {place: node for node, place in enumerate([*self._keys.tolist(), *self.others])}

    @cached_property
    def _keys(self) -> NDArray[np.int64]:
        return self.profiles["key"].copy()

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        return self.profiles["vector"].copy()

    @cached_property
    def _sections(self) -> NDArray[np.uint32]:
        return self.profiles["section"].copy()

    @cached_property
    def _in_degrees(self) -> Floats:
        return np.bincount(self.links["node"], minlength=self.n_nodes + 1).astype(float)

    @cached_property
    def _rarity(self) -> Floats:
        return np.log((len(self.profiles) + 2) / (self._in_degrees + 1))

    @cached_property
    def _link_norms(self) -> Floats:
        return np.sqrt(self._outward @ self._rarity**2)[: len(self.profiles)] + 1e-9

    @cached_property
    def _outward(self) -> csr_array:
        """With a last, empty node for -1."""
        ends = self.links["source"], self.links["node"]
        return csr_array((np.ones(len(self.links)), ends), shape=(self.n_nodes + 1,) * 2)

    @cached_property
    def _inward(self) -> csr_array:
        """A block of nodes × sources for each of FIELDS."""
        links, size = self.links, self.n_nodes + 1
        fields = [links[name] for name in FIELDS]
        rows = np.concatenate([block * size + links["node"] for block in range(len(fields))])
        cells = np.concatenate(fields), (rows, np.tile(links["source"], len(fields)))
        inward = csr_array(cells, shape=(len(fields) * size, len(self.profiles)))
        inward.eliminate_zeros()
        return inward
