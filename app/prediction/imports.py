"""`readgauge import history`."""

from app.prediction.history import HistoryRow, store_history
from app.transfer.kinds import ImportKind

OTHER_HEADINGS = {
    "article": [
        "id",
        "article_id",
        "url",
        "page",
        "page_path",
        "path",
        "page_path_and_screen_class",
    ],
    "views": ["pageviews"],
    "bounce": ["bounce_rate"],
    "dwell_seconds": ["dwell", "time_on_page", "avg_time_on_page", "average_time_on_page"],
    "read_rate": ["read_ratio"],
}
ALIASES = {heading: field for field, headings in OTHER_HEADINGS.items() for heading in headings}

KINDS = [ImportKind("history", HistoryRow, store_history, aliases=ALIASES)]
