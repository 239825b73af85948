"""Readgauge's measures and models: arrays in, arrays out."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that measuring a view does not import scikit-learn.
_HOMES = {
    "JointTransitionTopics": "models_core.topics.transitions",
    "LDA": "models_core.topics.lda",
    "MarkovMixture": "models_core.patterns.mixture",
    "PreferenceModel": "models_core.preference.estimator",
    "Tune": "models_core.topics.tune",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
