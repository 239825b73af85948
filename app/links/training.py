"""Trains a site's link model and puts it in service."""

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.links.corpus import load_corpus
from app.links.serving import KIND
from app.training import store
from models_core.links.training import Progress, train


class Learnt(BaseModel):
    articles: int
    pages_with_clicks: int
    clicks: int
    prior_clicks: float = Field(description="A page's own clicks outweigh the model from here on.")
    uses_topics: bool
    uses_place_and_time: bool


class Trained(Learnt):
    version: int


def train_links(conn: Connection, site: Site, progress: Progress = lambda *_: None) -> Trained:
    """Commits `conn` before it fits."""
    corpus, examples = load_corpus(conn, site)
    model = train(corpus, examples, progress)
    learnt = Learnt(
        articles=len(corpus.texts),
        pages_with_clicks=len(examples.pages),
        clicks=sum(int(page.clicks.sum()) for page in examples.pages),
        prior_clicks=round(model.ranker.prior_clicks, 1),
        uses_topics=model.topics is not None,
        uses_place_and_time=model.audience is not None,
    )
    version = store.publish(conn, site, KIND, model.to_files(), dict(learnt), in_service=True)
    return Trained(version=version, **dict(learnt))
