"""Times the Python API: a document for each article, and a sequence or a reading for each view."""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import models_core
from benchmarks.everything.site import Size
from benchmarks.everything.tables import print_heading, print_row
from benchmarks.load.meters import take_peak_mb
from benchmarks.reports_patterns import planted
from tests.models_core.engagement.simulated import simulate

WORDS = 400
SWEEPS = 50
CALLS = {
    "LDA": (["counts"], "transform", ["counts"]),
    "Tune": (["counts", "profiles"], "predict", ["counts"]),
    "JointTransitionTopics": (["counts", "pairs"], "transform", ["counts", "pairs"]),
    "MarkovMixture": (["sequences"], "predict", ["sequences"]),
    "PreferenceModel": (["behaviours", "liked"], "predict_proba", ["behaviours"]),
}
"""The arguments of `fit`, and the method that uses the fitted model with its arguments."""


def time_estimators(size: Size) -> None:
    """In a process of its own, whose memory includes the libraries and all the inputs."""
    inputs = _inputs(size)
    print_heading(f"Python, {SWEEPS} sweeps, in s", "wall", "CPU", "peak MB")
    for name, (taught, use, asked) in CALLS.items():
        model = getattr(models_core, name)()
        if "n_iter" in model.get_params() and "counts" in taught:
            model.set_params(n_iter=SWEEPS)
        for method, names in (("fit", taught), (use, asked)):
            _time(f"{name}.{method}", getattr(model, method), [inputs[each] for each in names])


def _time(name: str, method: Callable[..., object], arguments: list[Any]) -> None:
    take_peak_mb(os.getpid())
    start, cpu = time.perf_counter(), time.process_time()
    method(*arguments)
    times = time.perf_counter() - start, time.process_time() - cpu
    print_row(name, *times, take_peak_mb(os.getpid()), places=2)


def _inputs(size: Size) -> dict[str, Any]:
    random, rows = np.random.default_rng(0), simulate(size.articles, WORDS)
    behaviours = random.lognormal(size=(size.views, len(models_core.PreferenceModel.behaviours)))
    return {
        "counts": CountVectorizer().fit_transform(row["text"] for row in rows),
        "profiles": [[row["read_rate"], 1 - row["read_rate"]] for row in rows],
        "pairs": random.integers(size.articles, size=(size.articles, 2)),
        "sequences": planted(size.views),
        "behaviours": behaviours,
        "liked": behaviours[:, 1] > random.lognormal(size=size.views),
    }
