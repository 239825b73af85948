from itertools import product

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from models_core import MarkovMixture

WEIGHTS = [0.5, 0.3, 0.2]


def planted(count, seed=1):
    """Sequences, their components, and the chains with the start and the end as state 4."""
    random = np.random.default_rng(seed)
    chains = np.zeros((3, 5, 5))
    chains[:, :, :4] = random.dirichlet([0.4] * 4, (3, 5))
    chains[:, :4] *= 0.8
    chains[:, :4, 4] = 0.2
    components = random.choice(3, count, p=WEIGHTS)
    sequences = []
    for bounds in chains.cumsum(axis=2)[components]:
        path = [4]
        while (state := int(np.searchsorted(bounds[path[-1]], random.random()))) < 4:
            path.append(state)
        sequences.append(path[1:])
    return sequences, components, chains


def test_recovers_a_planted_mixture():
    sequences, components, chains = planted(20_000)
    model = MarkovMixture(n_components=3).fit(sequences)
    assert model.weights_ == pytest.approx(WEIGHTS, abs=0.02)
    assert model.starts_ == pytest.approx(chains[:, 4, :4], abs=0.05)
    assert np.abs(model.transitions_ - chains[:, :4, :4]).mean() < 0.01
    assert np.abs(model.exits_ - 0.2).mean() < 0.02
    assert (model.predict(sequences) == components).mean() > 0.8


def test_held_out_likelihood_finds_the_planted_number():
    model = MarkovMixture(range(1, 6), n_init=6).fit(planted(10_000)[0])
    assert model.n_components_ == 3
    assert model.held_out_[1] < model.held_out_[2] < model.held_out_[3]


def test_one_chain_is_the_smoothed_count_of_steps():
    model = MarkovMixture(1, smoothing=1).fit([[0, 1], [0, 1, 0], [0]])
    assert model.starts_[0] == pytest.approx([4 / 6, 1 / 6])
    assert model.transitions_[0, 0] == pytest.approx([1 / 7, 3 / 7])
    assert model.score_samples([[0, 0]]) == pytest.approx(np.log(4 / 6 * 1 / 7 * 3 / 7))


def test_weights_stand_for_repeats():
    distinct, counts = [[0], [0, 1, 2], [0, 1, 0]], [50, 30, 5]
    repeated = [each for each, count in zip(distinct, counts, strict=True) for _ in range(count)]
    model = MarkovMixture(2, n_init=3)
    assert clone(model).fit(distinct, sample_weight=counts).score(distinct) == pytest.approx(
        model.fit(repeated).score(distinct)
    )


def test_the_result_does_not_depend_on_the_number_of_workers():
    sequences = planted(500)[0]
    alone = MarkovMixture(3, n_init=4).fit(sequences)
    with joblib.parallel_config(backend="threading", n_jobs=2):
        together = clone(alone).fit(sequences)
    assert (alone.transitions_ == together.transitions_).all()


def test_typical_sequences_are_the_likeliest():
    model = MarkovMixture(1).fit(planted(500)[0])
    every = [list(path) for length in range(7) for path in product(range(4), repeat=length)]
    chances = np.exp(model.score_samples(every))
    assert model.typical_sequences(0, 5) == [
        (every[index], pytest.approx(chances[index])) for index in np.argsort(-chances)[:5]
    ]


@settings(max_examples=20)
@given(st.lists(st.lists(st.integers(0, 3), max_size=6), min_size=1, max_size=8))
def test_any_sequences_give_probabilities(sequences):
    model = MarkovMixture([1, 3], n_states=4, n_init=2).fit(sequences)
    assert model.weights_.sum() == pytest.approx(1)
    assert model.transitions_.sum(axis=2) + model.exits_ == pytest.approx(1)
    assert np.isfinite(model.score([[3, 3, 2, 1, 0]]))


@pytest.mark.parametrize(
    ("options", "sequences", "cause"),
    [
        ({}, [], "no sequences"),
        ({}, [[0, -1]], "whole numbers"),
        ({}, [[0.5]], "whole numbers"),
        ({}, [["top"]], "whole numbers"),
        ({}, [1, 2], "list of state numbers"),
        ({"n_states": 2}, [[2]], "from 0 to 1"),
        ({"n_components": 0}, [[0]], "n_components"),
        ({"smoothing": 0}, [[0]], "smoothing"),
    ],
)
def test_bad_input_names_its_cause(options, sequences, cause):
    with pytest.raises(ValueError, match=cause):
        MarkovMixture(**options).fit(sequences)
