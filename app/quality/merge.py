"""Moves labels and readings to the article that a merge keeps."""

from app.articles.bulk import as_columns
from app.base.database import Connection
from app.quality.imports import reading_id


def merge(conn: Connection, kept: int, gone: int) -> None:
    """Where both articles have a row with one key, that of `kept` stays."""
    both = {"kept": kept, "gone": gone}
    conn.execute(
        """UPDATE labels SET article_id = %(kept)s WHERE article_id = %(gone)s
           AND rater NOT IN (SELECT rater FROM labels WHERE article_id = %(kept)s)""",
        both,
    )
    conn.execute("DELETE FROM labels WHERE article_id = %(gone)s", both)
    conn.execute(
        "UPDATE readings SET article_id = %(kept)s WHERE article_id = %(gone)s AND NOT imported",
        both,
    )
    imported = conn.execute("SELECT * FROM readings WHERE article_id = %(gone)s", both)
    # The article is part of the key, by which a later import finds the row again.
    if moves := [(row.id, reading_id(row.reader_id, kept, row.list, row.time)) for row in imported]:
        old, new = as_columns(moves)
        conn.execute(
            """UPDATE readings SET article_id = %(kept)s, id = new, written_at = now()
               FROM unnest(%(old)b::uuid[], %(new)b::uuid[]) AS moves (old, new)
               WHERE id = old AND article_id = %(gone)s
                 AND NOT EXISTS (SELECT FROM readings WHERE id = new)""",
            both | {"old": old, "new": new},
        )
        conn.execute("DELETE FROM readings WHERE article_id = %(gone)s", both)
