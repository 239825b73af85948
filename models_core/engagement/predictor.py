"""All that a service needs to predict: the model, its words, its errors and its archive."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from models_core.engagement.archive import Archive
from models_core.engagement.draft import Draft
from models_core.engagement.features import Topics
from models_core.engagement.model import EngagementModel, Regression, Scaler
from models_core.engagement.targets import Floats, Outcomes
from models_core.engagement.texts import Texts, read_texts
from models_core.text.vocabulary import Vocabulary
from models_core.topics.fitted import ProfileModel, TopicModel

TOPIC_WORDS = 10


@dataclass(frozen=True, eq=False)
class Predictor:
    vocabulary: Vocabulary
    is_content: NDArray[np.bool_]
    model: EngagementModel
    margins: Floats
    """For `scores.intervals`."""
    archive: Archive

    def read(self, drafts: Iterable[Draft]) -> Texts:
        return read_texts(drafts, self.vocabulary)

    @cached_property
    def topic_words(self) -> list[list[str]]:
        """For each topic, words that are both frequent in it and particular to it."""
        topics = self.model.topics
        if topics.lda is None:
            return []
        counts = topics.lda.word_counts
        telling = counts * np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        best = np.argsort(-telling.T, kind="stable")[:, :TOPIC_WORDS]
        return [
            self.vocabulary.subset(topics.columns[words[counts[words, topic] > 0]]).words
            for topic, words in enumerate(best)
        ]

    def to_files(self) -> dict[str, bytes]:
        topics, regression = self.model.topics, self.model.regression
        arrays = {
            "is_content": self.is_content,
            "margins": self.margins,
            "rarity": self.model.rarity,
            "cues": self.model.cues,
            "topic_columns": topics.columns,
        }
        for part in (regression, regression.scaler, self.archive, self.archive.outcomes):
            values = {field.name: getattr(part, field.name) for field in fields(part)}
            arrays |= {name: v for name, v in values.items() if isinstance(v, np.ndarray)}
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        files = {"arrays.npz": file.getvalue(), "words.txt": self.vocabulary.to_bytes()}
        if topics.lda:
            files["lda.npz"] = topics.lda.to_bytes()
        return files | {f"tune-{i}.npz": tune.to_bytes() for i, tune in enumerate(topics.tunes)}

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> Self:
        arrays = dict(np.load(io.BytesIO(files["arrays.npz"]), allow_pickle=False))

        def build(kind: Any, **parts: object) -> Any:
            return kind(**{field.name: (arrays | parts)[field.name] for field in fields(kind)})

        topics = Topics(
            arrays["topic_columns"],
            TopicModel.from_bytes(files["lda.npz"]) if "lda.npz" in files else None,
            [ProfileModel.from_bytes(files[n]) for n in sorted(files) if n.startswith("tune-")],
        )
        regression = build(Regression, scaler=build(Scaler))
        return build(
            cls,
            vocabulary=Vocabulary.from_bytes(files["words.txt"]),
            model=build(EngagementModel, topics=topics, regression=regression),
            archive=build(Archive, outcomes=build(Outcomes)),
        )
