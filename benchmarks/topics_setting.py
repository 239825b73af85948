"""What the topic benchmarks share: the corpora, a clock, and tomotopy set to the same model."""

import argparse
import gzip
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import lxml.html
import numpy as np
import tomotopy
from sklearn.feature_extraction.text import CountVectorizer

T = TypeVar("T")

ALPHA, BETA = 1.0, 0.1
FILES = {"bbc": "bbc_news.jsonl.gz", "wiki": "wiki_pages.jsonl.gz"}


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpus", choices=FILES, default="bbc")
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 50, 200])
    return parser


def word_counts(corpus: str) -> Any:
    with gzip.open(Path(os.environ["READGAUGE_TEST_DATA"], FILES[corpus])) as lines:
        texts = [
            page.get("text") or " ".join(lxml.html.fromstring(page["html"]).itertext())
            for page in map(json.loads, lines)
        ]
    X = CountVectorizer(stop_words="english", min_df=3).fit_transform(texts)
    print(f"{corpus}: {X.shape[0]:,} documents, {X.shape[1]:,} words, {X.sum():,} tokens")
    return X


def token_lists(X: Any) -> list[list[str]]:
    """The same documents as tomotopy takes them, in a random order like that of real text."""
    names, rng = np.arange(X.shape[1]).astype(str).astype(object), np.random.default_rng(0)
    return [names[rng.permutation(np.repeat(row.indices, row.data))].tolist() for row in X]


def fit_tomotopy(documents: list[list[str]], n_topics: int, n_sweeps: int, n_threads: int) -> Any:
    model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA, eta=BETA, seed=0)
    model.optim_interval = 0  # a fixed alpha, as ours is
    for words in documents:
        model.add_doc(words)
    model.train(n_sweeps, workers=n_threads)
    return model


def timed(work: Callable[..., T], *arguments: Any) -> tuple[float, T]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result
