"""What the models remember of a page that links lead to: a record of about a kilobyte."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_core.links.codes import LONGEST_PHRASE, Codes, find, padded
from models_core.links.pages import Floats
from models_core.links.texts import Text
from models_core.text.words import tokenize

Profiles = NDArray[np.void]

KEY_WORDS = 128
DIMENSIONS = 64
MOST_TAGS = 8
TITLE_WEIGHT = 2

PROFILE = np.dtype(
    [
        ("key", "<i8"),
        ("stamp", "<u4"),
        ("length", "<i4"),
        ("day", "<f4"),
        ("section", "<u4"),
        ("tags", "<u4", MOST_TAGS),
        ("title", "<u4", LONGEST_PHRASE),
        ("vector", "<f4", DIMENSIONS),
        ("words", "<u2", KEY_WORDS),
        ("weights", "<f2", KEY_WORDS),
        ("counts", "u1", KEY_WORDS),
    ]
)


def blank_profiles(count: int) -> Profiles:
    profiles = np.zeros(count, PROFILE)
    profiles["day"] = np.nan
    return profiles


@dataclass(frozen=True)
class Lexicon:
    codes: Codes
    """Of the site's content words, ascending."""
    rarity: Floats
    """Their inverse document frequencies."""
    stop_codes: Codes
    projection: NDArray[np.float16]
    """From weighted words to latent dimensions."""

    def profiles(self, texts: Sequence[Text]) -> Profiles:
        pages = [text.page for text in texts]
        profiles = blank_profiles(len(texts))
        for field in ("key", "stamp", "day"):
            profiles[field] = [getattr(page, field) for page in pages]
        profiles["length"] = [np.count_nonzero(text.codes) for text in texts]
        profiles["title"] = padded(tokenize(page.title) for page in pages)
        profiles["section"] = padded(([page.section.lower()] for page in pages), 1)[:, 0]
        profiles["tags"] = padded(([tag.lower() for tag in page.tags] for page in pages), MOST_TAGS)
        for profile, text in zip(profiles, texts, strict=True):
            self._add_key_words(profile, text.codes)
        profiles["vector"] = self.vectors(profiles)
        return profiles

    def _add_key_words(self, profile: Any, codes: Codes) -> None:
        codes = np.concatenate([codes, *[profile["title"]] * TITLE_WEIGHT])
        codes, counts = np.unique(codes, return_counts=True)
        words = find(self.codes, codes)
        words, counts = words[words >= 0], counts[words >= 0]
        weights = (1 + np.log(counts)) * self.rarity[words]
        best = np.sort(np.argsort(-weights, kind="stable")[:KEY_WORDS])
        profile["words"][: len(best)] = words[best]
        profile["counts"][: len(best)] = np.minimum(counts[best], 255)
        profile["weights"][: len(best)] = weights[best] / np.linalg.norm(weights[best])

    def vectors(self, profiles: Profiles) -> NDArray[np.float32]:
        vectors = self.matrix(profiles, "weights") @ self._projection
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    def matrix(self, profiles: Profiles, field: str) -> csr_array:
        """Pages × words, of `weights` or `counts`."""
        used = profiles["counts"] > 0
        starts = np.concatenate([[0], np.cumsum(used.sum(axis=1))]).astype(np.int32)
        values = profiles[field][used].astype(np.int32 if field == "counts" else np.float32)
        words = profiles["words"][used].astype(np.int32)
        return csr_array((values, words, starts), shape=(len(profiles), len(self.codes)))

    def cosines(self, profile: Any, others: Profiles) -> Floats:
        """By their key words."""
        weights = np.bincount(profile["words"], profile["weights"], len(self.codes))
        return (weights[others["words"]] * others["weights"]).sum(axis=1)

    def rarity_of(self, codes: Codes) -> Floats:
        """0 for a stop word or a BREAK. A new word is as rare as any."""
        return self._rarities[find(self.codes, codes)] * (find(self.stop_codes, codes) < 0)

    @cached_property
    def _rarities(self) -> Floats:
        return np.append(self.rarity, self.rarity.max())

    @cached_property
    def _projection(self) -> NDArray[np.float32]:
        return self.projection.astype(np.float32)
