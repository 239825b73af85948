"""Which views were followed by another article, in DuckDB's SQL."""

from app.pageviews.sources import Source
from app.reports.facts import FACT_COLUMNS

ONWARD_WITHIN_MS = 3600 * 1000


def with_onward(facts: str) -> str:
    """Whole days of facts with `followed` (the reader is known) and `went_on`.

    A view went on if its reader's next article was another one, reached from within the site
    within an hour. That depends on other rows, so only a day's last merge can store it.
    """
    return f"""(
        WITH facts AS MATERIALIZED (FROM {facts})
        SELECT facts.*, (facts.reader IS NOT NULL)::TINYINT AS followed,
               (onward.reader IS NOT NULL)::TINYINT AS went_on
        FROM facts LEFT JOIN (
            SELECT day, reader, started_ms, id_prefix, article FROM (
                SELECT day, reader, started_ms, id_prefix, article,
                       bool_or(source = {Source.INTERNAL}) AS is_internal
                FROM facts
                WHERE article > 0 AND reader IN (
                    SELECT reader FROM facts WHERE article > 0 AND source = {Source.INTERNAL})
                GROUP BY ALL HAVING sum(views) > 0)
            WINDOW visit AS (
                PARTITION BY day, reader ORDER BY started_ms, is_internal, id_prefix, article)
            QUALIFY lead(is_internal) OVER visit AND lead(article) OVER visit <> article
                AND lead(started_ms) OVER visit - started_ms <= {ONWARD_WITHIN_MS}
        ) AS onward USING (day, reader, started_ms, id_prefix, article))"""


def after_whole(whole: str, later: str) -> str:
    """What `later` facts add to the `whole` chunks of their days.

    Only the readers who came back are looked at again: their stored rows are taken out and put in.
    """
    together = f"(SELECT {FACT_COLUMNS} FROM earlier UNION ALL FROM later)"
    return f"""(
        WITH later AS MATERIALIZED (FROM {later}), earlier AS MATERIALIZED (
            SELECT {FACT_COLUMNS}, followed, went_on FROM {whole}
            WHERE reader IN (SELECT reader FROM later))
        SELECT * REPLACE (-views AS views) FROM earlier UNION ALL FROM {with_onward(together)})"""
