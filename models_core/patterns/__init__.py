"""Reading patterns: a mixture of Markov chains over the areas of an article."""
