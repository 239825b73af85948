"""Editors' judgements of articles, and the majority's verdict."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import median_low
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.articles.bulk import as_columns
from app.articles.catalogue import Article
from app.base.database import Connection
from app.base.errors import NotFound
from app.base.text import Text
from app.transfer.cells import YES_NO, Count, keywords

GRADED = ("quality", "authenticity", "value", "expression", "headline")
ASPECTS = (*GRADED, "title_persuasion")
DEFAULT_RATER = "editor"

_GRADES = {word: "high" if yes else "low" for word, yes in YES_NO.items()} | {
    **dict.fromkeys(["high", "high quality", "high-quality", "good", "h"], "high"),
    **dict.fromkeys(["low", "low quality", "low-quality", "bad", "poor", "l"], "low"),
}
Grade = Annotated[Literal["high", "low"], keywords(_GRADES, "high or low (1 or 0)")]
Persuasion = Annotated[Count, Field(ge=1, le=4)]
Rater = Annotated[Text, Field(min_length=1, max_length=254)]


class Judgement(BaseModel):
    quality: Grade | None = Field(default=None, description="Overall. The models learn from it.")
    authenticity: Grade | None = Field(default=None, description="Credible, not made up.")
    value: Grade | None = Field(default=None, description="Not vulgar or sensational.")
    expression: Grade | None = Field(default=None, description="Objective, precise, informative.")
    headline: Grade | None = Field(default=None, description="True to the text.")
    title_persuasion: Persuasion | None = Field(
        default=None, description="How strongly the title tempts a click, from 1 to 4."
    )


class Label(Judgement):
    rater: Rater = DEFAULT_RATER


class ArticleLabels(Judgement):
    """The majority's verdict, which is null where the raters are split evenly."""

    raters: list[Label]


def store_labels(conn: Connection, site: Site, labels: Mapping[tuple[int, str], Judgement]) -> None:
    """By article key and rater. Each replaces all that this rater said of the article before."""
    rows = [
        (*key, *(_is_high(getattr(label, name)) for name in GRADED), label.title_persuasion)
        for key, label in sorted(labels.items())
    ]
    if rows:
        conn.execute(
            f"""INSERT INTO labels (site_id, article_id, rater, {", ".join(ASPECTS)})
                SELECT %s, * FROM unnest(%s::int[], %s::text[], {"%s::bool[], " * len(GRADED)}
                                         %s::int[])
                ON CONFLICT (article_id, rater) DO UPDATE
                SET {", ".join(f"{name} = excluded.{name}" for name in ASPECTS)}""",
            [site.id, *as_columns(rows)],
        )


def put_label(conn: Connection, site: Site, article: Article, label: Label) -> ArticleLabels:
    store_labels(conn, site, {(article.key, label.rater): label})
    return article_labels(conn, site, article)


def delete_label(conn: Connection, site: Site, article: Article, rater: str) -> ArticleLabels:
    query = "DELETE FROM labels WHERE site_id = %s AND article_id = %s AND rater = %s"
    if not conn.execute(query, [site.id, article.key, rater]).rowcount:
        raise NotFound(f"{rater!r} has not labelled this article.")
    return article_labels(conn, site, article)


def article_labels(conn: Connection, site: Site, article: Article) -> ArticleLabels:
    rows = conn.execute(
        "SELECT * FROM labels WHERE site_id = %s AND article_id = %s ORDER BY rater",
        [site.id, article.key],
    )
    raters = [Label(**row._asdict()) for row in rows]
    verdicts = {name: majority(getattr(label, name) for label in raters) for name in GRADED}
    persuasion = persuasion_verdict([label.title_persuasion for label in raters])
    return ArticleLabels(**verdicts, title_persuasion=persuasion, raters=raters)


def qualities(conn: Connection, site: Site) -> dict[int, bool]:
    """By article key, wherever most raters agree: whether its quality is high."""
    rows = conn.execute(
        """SELECT article_id, avg(quality::int) > 0.5 FROM labels WHERE site_id = %s
           GROUP BY article_id HAVING avg(quality::int) <> 0.5""",
        [site.id],
    )
    return dict(rows.fetchall())


def majority(votes: Iterable[Any]) -> Any:
    """The most frequent vote, if there is just one."""
    top = Counter(vote for vote in votes if vote is not None).most_common(2)
    return top[0][0] if len(top) == 1 or (top and top[0][1] > top[1][1]) else None


def persuasion_verdict(votes: Sequence[int | None]) -> int | None:
    """A scale has a middle, which settles a split vote."""
    given = [vote for vote in votes if vote is not None]
    return majority(given) or (median_low(given) if given else None)


def _is_high(grade: str | None) -> bool | None:
    return None if grade is None else grade == "high"
