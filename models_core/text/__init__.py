"""From text to word counts."""
