"""The demo's news site: a front page and articles, with the real snippet."""

from collections.abc import Iterator, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles

from app.accounts.sites import Site
from app.articles.catalogue import get_article
from app.articles.editing import ArticleDetails, article_details
from app.base.database import transaction
from app.base.errors import NotFound
from app.demo.newsroom import page_url
from app.demo.scrolling import Story

FRONT_PAGE_STORIES = 18


def news_site(site: Site, stories: Sequence[Story]) -> Router:
    loader = PackageLoader("app.demo")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.globals |= {"site": site, "page_url": page_url}
    latest = sorted(stories, key=lambda story: -story.published_at)[:FRONT_PAGE_STORIES]

    def show(template: str, status: int = 200, **values: Any) -> HTMLResponse:
        return HTMLResponse(templates.get_template(template).render(values), status)

    def front_page(request: Request) -> HTMLResponse:
        return show("front.html", stories=latest)

    def article_page(request: Request) -> HTMLResponse:
        try:
            with transaction() as conn:
                found = get_article(conn, site, request.path_params["id"])
                article = article_details(conn, site, found)
        except NotFound:
            return show("front.html", 404, stories=latest)
        paragraphs = [list(_runs(article, index)) for index in range(len(article.paragraphs or []))]
        more = [story for story in latest if story.id != article.id][:4]
        return show("article.html", article=article, paragraphs=paragraphs, stories=more)

    return Router(
        [
            Route("/news/", front_page),
            Mount("/news/~", StaticFiles(packages=[("app.demo", "static")])),
            Route("/news/{id:path}", article_page),
        ]
    )


def _runs(article: ArticleDetails, index: int) -> Iterator[tuple[str, str | None]]:
    """A paragraph in pieces, each with the article that it links to."""
    text, done = (article.paragraphs or [])[index] or "", 0
    for link in article.links:
        if link.paragraph == index and link.target and link.start >= done:
            yield text[done : link.start], None
            done = link.start + len(link.text)
            yield text[link.start : done], link.target
    yield text[done:], None
