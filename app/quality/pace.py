"""Reading speed as people are shown it. The models keep to the paper's pixels a second."""

import numpy as np

from app.base.database import Connection
from app.quality.readings import Readings
from models_core.preference.readings import Floats

# The tracker counts letters, so they are known even where the words are not.
LETTERS_PER_WORD = 5


def words_passed(conn: Connection, readings: Readings) -> Floats:
    """For each reading; NaN where the article's length is not known."""
    keys, places = np.unique(readings["article"].astype(int), return_inverse=True)
    rows = conn.execute(
        """SELECT nullif(letter_count, 0) FROM unnest(%b::int[]) AS wanted
           LEFT JOIN article_texts ON article_id = wanted ORDER BY wanted""",
        [keys.tolist()],
    )
    letters = np.array([count for (count,) in rows], float)[places]
    return letters / LETTERS_PER_WORD * np.minimum(readings["reading_ratio"], 1)


def words_per_minute(words: Floats, seconds: Floats) -> float | None:
    """Of the sums: a mean of rates would be decided by the shortest glances."""
    known = ~np.isnan(words + seconds)
    return float(60 * words[known].sum() / seconds[known].sum()) if seconds[known].any() else None
