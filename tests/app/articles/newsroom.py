"""Views and texts, as the worker hands them to the articles feature."""

import random

from app.articles import identity, versions
from app.articles.catalogue import articles_by_key
from app.articles.document import parse_draft
from app.base.database import transaction

WORDS = "harbour council storm bridge ferry budget school vote river market crew night".split()  # noqa: SIM905


def story(count, seed=0):
    """That many paragraphs of simulated prose, no two alike."""
    chance = random.Random(seed)
    words = [word + ending for word in WORDS for ending in ("", "s", "ed", "ing", "ward")]
    return [
        " ".join(chance.choices(words, k=chance.randint(20, 40))).capitalize() + "."
        for _ in range(count)
    ]


def seen_text(key, paragraphs, **flags):
    document = parse_draft(text="\n\n".join(paragraphs))
    return versions.SeenText(key, document.hashes, [b.letters for b in document.blocks], **flags)


class Newsroom:
    def __init__(self, site, client):
        self.site, self.client = site, client

    def view(self, url, times=1, **page):
        """The key of the article that views of this URL, or path, count for."""
        url = f"https://{self.site.domain}{url}" if url.startswith("/") else url
        with transaction() as conn:
            return identity.resolve_pages(conn, self.site, [identity.Page(url, **page)] * times)[0]

    def read(self, key, paragraphs, times=1, **flags):
        """The id of the version that these views saw."""
        with transaction() as conn:
            return versions.register_versions(conn, [seen_text(key, paragraphs, **flags)] * times)[
                0
            ]

    def article(self, key):
        with transaction() as conn:
            public_id = articles_by_key(conn, self.site, [key])[key].id
        return self.client.get(f"/articles/{public_id}").raise_for_status().json()

    def put(self, public_id, **content):
        return self.client.put(f"/articles/{public_id}", json=content).raise_for_status().json()

    def listed(self, **query):
        return self.client.get("/articles", params=query).raise_for_status().json()["articles"]

    def align(self, key, *version_ids):
        with transaction() as conn:
            return versions.align(conn, key, version_ids)

    def stubs(self, *version_ids):
        with transaction() as conn:
            return versions.stubs(conn, version_ids)

    def restated(self):
        """Takes the queued restatements, and returns their articles."""
        with transaction() as conn:
            rows = conn.execute(
                """DELETE FROM procrastinate_jobs WHERE task_name = 'pageviews.restate_article'
                   RETURNING args"""
            )
            return {row.args["article_id"] for row in rows}
