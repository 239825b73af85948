"""All that a service needs to predict: the model, its words, its errors and its archive."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models_core.engagement.archive import Archive
from models_core.engagement.draft import Draft
from models_core.engagement.model import EngagementModel
from models_core.engagement.storage import arrays_of, build, load_arrays, save_arrays
from models_core.engagement.targets import Floats, Outcomes
from models_core.engagement.texts import Texts, read_texts
from models_core.text.vocabulary import Vocabulary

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
        return {
            "arrays.npz": save_arrays(arrays_of(self, self.archive, self.archive.outcomes)),
            "model.npz": self.model.to_bytes(),
            "words.txt": self.vocabulary.to_bytes(),
        }

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> Self:
        arrays = load_arrays(files["arrays.npz"])
        return build(
            cls,
            arrays,
            vocabulary=Vocabulary.from_bytes(files["words.txt"]),
            model=EngagementModel.from_bytes(files["model.npz"]),
            archive=build(Archive, arrays, outcomes=build(Outcomes, arrays)),
        )
