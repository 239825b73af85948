"""What the routes for links answer."""

from datetime import datetime

from pydantic import BaseModel, Field

from app.pageviews.engagement import ArticleName


class LinkModelName(BaseModel):
    version: int
    trained_at: datetime


class ScoredLink(BaseModel):
    target: str | None = Field(description="The id of the article that it leads to, if any.")
    url: str | None
    text: str | None = Field(description="Null while the article's own text is unknown.")
    paragraph: int | None = Field(description="Counted from 0.")
    score: float = Field(
        description="Its expected share of the page's clicks if every reader saw every link. "
        "Links with one destination each show that destination's figures."
    )


class ArticleLink(ScoredLink):
    predicted: float = Field(description="The score without the article's own clicks.")
    clicks: int = Field(description="Views that clicked it, plus imported clicks.")
    seen: int | None = Field(
        description="Views that had it on screen, by paragraph. Null without tracked views."
    )
    click_rate: float | None = Field(description="Tracked clicks over `seen`.")
    move_up: bool = Field(description="It is among the best, yet under half of the views see it.")


class ArticleLinks(BaseModel):
    article: ArticleName
    model: LinkModelName | None = Field(description="Without one, earlier links start ahead.")
    views: int = Field(description="Ended views, paywalled ones too.")
    links: list[ArticleLink] = Field(description="Every link of the body, best first.")


class Suggestion(BaseModel):
    text: str = Field(description="The draft from `start` to `end`, exactly as it was sent.")
    start: int = Field(description="In Unicode characters, from 0.")
    end: int
    target: str = Field(description="The id of the article to link to.")
    url: str | None
    title: str | None
    score: float = Field(description="From 0 to 1.")


class DraftLinks(BaseModel):
    model: LinkModelName | None
    links: list[ScoredLink] = Field(description="The draft's own links, best first.")
    suggestions: list[Suggestion] = Field(description="Best first. They never overlap.")
