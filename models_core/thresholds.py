"""The settings that a site may change, with their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    idle_seconds: float = 60.0
    """Time stops this long after the last input. At least 5; infinity for no limit."""
    read_seconds: float = 5.0
    """Text is read when it was on screen for longer than this."""
    bounce_seconds: float = 10.0
    """A view with less dwell is a bounce."""
    shallow_share: float = 0.5
    """A view with a smaller share read is shallow."""
