"""Loads a site's articles for training and evaluation."""

from collections.abc import Iterator

import numpy as np

from app.accounts.sites import Site
from app.articles.corpus import stream_texts
from app.base.database import Connection
from app.base.errors import NotEnoughData
from app.prediction.examples import draft_of, find_examples
from models_core.engagement.draft import Draft
from models_core.engagement.texts import read_corpus
from models_core.engagement.validation import Corpus, TooFewTexts
from models_core.text.vocabulary import Vocabulary


def load_corpus(conn: Connection, site: Site) -> tuple[dict[int, int], Vocabulary, Corpus]:
    """The articles' checksums by key, words and figures, oldest first. Commits, since fitting
    takes long."""
    examples = find_examples(conn, site)
    row_of: dict[int, int] = {}
    checksums: dict[int, int] = {}

    def drafts() -> Iterator[Draft]:
        for article in stream_texts(conn, site, examples.keys):
            draft = draft_of(article.title, article)
            row_of[article.key], checksums[article.key] = len(row_of), draft.checksum
            yield draft

    vocabulary, texts = read_corpus(drafts())
    conn.commit()
    keys = [key for key in examples.keys if key in row_of]
    outcomes = examples.outcomes[np.flatnonzero(np.isin(examples.keys, keys))]
    texts = texts[np.array([row_of[key] for key in keys], np.intp)]
    try:
        corpus = Corpus.of(vocabulary, texts, outcomes)
    except TooFewTexts as error:
        raise NotEnoughData(str(error)) from None
    return {key: checksums[key] for key in keys}, vocabulary, corpus
