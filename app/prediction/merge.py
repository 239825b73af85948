from app.base.database import Connection
from models_core.engagement.targets import TARGETS


def merge(conn: Connection, kept: int, gone: int) -> None:
    """Two histories are pooled by their views. Of two predictions, that of `kept` stays."""
    both = {"kept": kept, "gone": gone}
    pooled = ", ".join(
        f"sum(views * {name}) / nullif(sum(views) FILTER (WHERE {name} IS NOT NULL), 0)"
        for name in TARGETS
    )
    conn.execute(
        f"""WITH old AS (
                DELETE FROM article_history WHERE article_id IN (%(kept)s, %(gone)s) RETURNING *)
            INSERT INTO article_history (article_id, views, {", ".join(TARGETS)})
            SELECT %(kept)s, sum(views), {pooled} FROM old HAVING count(*) > 0""",
        both,
    )
    conn.execute(
        """WITH old AS (DELETE FROM held_out_predictions WHERE article_id = %(gone)s RETURNING *)
           INSERT INTO held_out_predictions SELECT %(kept)s, fold, checksum, predicted FROM old
           ON CONFLICT DO NOTHING""",
        both,
    )
