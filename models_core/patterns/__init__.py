"""Reading patterns: a mixture of Markov chains over the areas of an article."""

from models_core.patterns.mixture import MarkovMixture

__all__ = ["MarkovMixture"]
