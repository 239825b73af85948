"""Place and time: how much more a destination draws in one country, or at one time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from models_core.links.archive import Archive
from models_core.links.codes import Codes, find
from models_core.links.examples import Example
from models_core.links.pages import Floats

if TYPE_CHECKING:
    from models_core.links.corpus import Corpus

MOST_CONTEXTS = 40
# A lift leans on that of the destination's section by this many clicks, and that on none.
PRIOR_CLICKS = 30


@dataclass(frozen=True)
class Audience:
    contexts: list[str]
    sections: Codes
    lifts: NDArray[np.float16]
    """Contexts × (nodes, then sections, then a 1 for neither)."""

    def lift(
        self, archive: Archive, nodes: NDArray[np.intp], sections: Codes, context: str
    ) -> Floats:
        if context not in self.contexts:
            return np.ones(len(nodes))
        known = find(self.sections, sections)
        columns = np.where(nodes >= 0, nodes, np.where(known >= 0, archive.n_nodes + known, -1))
        return self.lifts[self.contexts.index(context), columns].astype(float)


def fit_audience(corpus: "Corpus", archive: Archive, examples: Sequence[Example]) -> Audience:
    totals: Counter[str] = Counter()
    for example in examples:
        totals.update({name: row.sum() for name, row in example.history.by_context.items()})
    contexts = {name: row for row, (name, _) in enumerate(totals.most_common(MOST_CONTEXTS))}
    observed, expected = np.zeros((2, len(contexts), archive.n_nodes))
    for example in examples:
        nodes = archive.nodes(corpus.texts[example.row].places)
        for name in example.history.by_context.keys() & contexts.keys():
            clicks = example.history.by_context[name]
            observed[contexts[name], nodes] += clicks
            expected[contexts[name], nodes] += clicks.sum() * example.clicks / example.clicks.sum()

    of_nodes = np.pad(archive.profiles["section"], (0, len(archive.others)))
    sections, each = np.unique(of_nodes, return_inverse=True)
    by_section = np.ones((len(contexts), len(sections) + 1))
    for row in contexts.values():
        drawn, due = (np.bincount(each, part[row]) + PRIOR_CLICKS for part in (observed, expected))
        by_section[row, :-1] = drawn / due
    by_node = (observed + PRIOR_CLICKS * by_section[:, each]) / (expected + PRIOR_CLICKS)
    return Audience(list(contexts), sections, np.hstack([by_node, by_section]).astype(np.float16))


def audience_gains(
    corpus: "Corpus", archive: Archive, audience: Audience, held_out: Sequence[Example]
) -> Floats:
    """For each page whose clicks have contexts, how much likelier its clicks become when the lifts
    are applied to its overall shares: in nats a click. This is the paper's naive Bayes model."""
    gains = []
    for example in filter(lambda example: example.history.by_context, held_out):
        places = corpus.texts[example.row].places
        nodes, sections = archive.nodes(places), archive.profiles_of(places)["section"]
        shares, gain = example.clicks / example.clicks.sum(), 0.0
        for name, clicks in example.history.by_context.items():
            lift = audience.lift(archive, nodes, sections, name)
            gain += clicks @ np.log(lift / (shares @ lift))
        gains.append(gain / example.clicks.sum())
    return np.array(gains)
