"""Predicts from an article's text how it will be read, after Lagun and Lalmas (2016)."""
