"""A site's trained link model, as it is served and stored."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from models_core.links.archive import Archive
from models_core.links.audience import Audience
from models_core.links.features import Describer, topic_features
from models_core.links.forest import Forest
from models_core.links.pages import Floats
from models_core.links.phrases import Phrases
from models_core.links.profiles import Lexicon, Profiles
from models_core.links.ranker import Ranker
from models_core.links.suggester import Suggester
from models_core.links.texts import Text
from models_core.topics.fitted import TransitionModel


@dataclass(frozen=True)
class LinkModel:
    describer: Describer
    topics: TransitionModel | None
    """None unless they helped on held-out pages."""
    ranker: Ranker
    suggester: Suggester
    audience: Audience | None
    """Likewise for place and time."""
    reach: Floats

    @property
    def archive(self) -> Archive:
        return self.describer.archive

    def predict(self, text: Text, source: Any, fresh: Profiles | None = None) -> Floats:
        """Each destination's share of the page's interest. `source` is the page's profile."""
        count = len(text.places)
        if count < 2:
            return np.ones(count)
        targets = self.archive.profiles_of(text.places, fresh)
        features = self.describer.describe(text, source, targets)
        if self.topics:
            pairs = np.column_stack([np.full(count, count), np.arange(count)])
            counts = self.archive.lexicon.matrix(np.append(targets, source), "counts")
            features |= topic_features(self.topics, counts, pairs)
        return self.ranker.predict(features, [count])[0]

    def for_audience(
        self, shares: Floats, text: Text, contexts: Sequence[str], fresh: Profiles | None = None
    ) -> Floats:
        if not (self.audience and contexts):
            return shares
        nodes = self.archive.nodes(text.places)
        sections = self.archive.profiles_of(text.places, fresh)["section"]
        for context in contexts:
            shares = shares * self.audience.lift(self.archive, nodes, sections, context)
        return shares / shares.sum()

    def to_files(self) -> dict[str, bytes]:
        archive, audience, lexicon = self.archive, self.audience, self.archive.lexicon
        arrays = {field.name: getattr(lexicon, field.name) for field in fields(lexicon)}
        arrays |= {"profiles": archive.profiles, "links": archive.links, "reach": self.reach}
        arrays |= {"phrases": self.suggester.phrases.entries}
        for name, trees in (("ranking", self.ranker.trees), ("suggesting", self.suggester.trees)):
            if trees:
                arrays |= {name: trees.nodes, f"{name}_roots": trees.roots}
        if audience:
            arrays |= {"sections": audience.sections, "lifts": audience.lifts}
        file = io.BytesIO()
        np.savez(file, **arrays)
        rest = {
            "others": archive.others,
            "contexts": audience and audience.contexts,
            "prior_clicks": self.ranker.prior_clicks,
            "groups": self.ranker.groups,
        }
        files = {"arrays.npz": file.getvalue(), "model.json": json.dumps(rest).encode()}
        return files | ({"topics.npz": self.topics.to_bytes()} if self.topics else {})

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> Self:
        arrays = dict(np.load(io.BytesIO(files["arrays.npz"]), allow_pickle=False))
        rest = json.loads(files["model.json"])
        lexicon = Lexicon(**{field.name: arrays[field.name] for field in fields(Lexicon)})
        archive = Archive(lexicon, arrays["profiles"], rest["others"], arrays["links"])
        forests = {
            name: Forest(arrays[name], arrays[f"{name}_roots"])
            for name in arrays.keys() & {"ranking", "suggesting"}
        }
        return cls(
            Describer(archive),
            TransitionModel.from_bytes(files["topics.npz"]) if "topics.npz" in files else None,
            Ranker(forests["ranking"], rest["groups"], rest["prior_clicks"]),
            Suggester(archive, Phrases(arrays["phrases"]), forests.get("suggesting")),
            rest["contexts"] and Audience(rest["contexts"], arrays["sections"], arrays["lifts"]),
            arrays["reach"],
        )
