"""Expectation maximisation for a mixture of Markov chains."""

from dataclasses import dataclass

import numpy as np

from models_core.patterns.steps import Floats, Steps


@dataclass(frozen=True)
class Chains:
    """Log-probabilities of the components, and of component × source × target."""

    log_weights: Floats
    log_moves: Floats

    def explain(self, steps: Steps) -> tuple[Floats, Floats]:
        """Each row's log-likelihood, and the posterior as components × rows."""
        by_row = steps.counts @ self.log_moves.reshape(len(self.log_weights), -1).T
        joint = np.add(by_row.T, self.log_weights[:, None], order="C")
        peak = joint.max(axis=0)
        joint -= peak
        np.exp(joint, out=joint)
        total = joint.sum(axis=0)
        joint /= total
        return peak + np.log(total), joint


def random_chains(n_components: int, n_states: int, seed: int) -> Chains:
    moves = np.random.default_rng(seed).exponential(size=(n_components, *[n_states + 1] * 2))
    return _normalised(np.ones(n_components), moves)


def climb(
    chains: Chains, steps: Steps, smoothing: float, max_iter: int, tol: float
) -> tuple[Chains, float]:
    """The nearest optimum and its objective per sequence.

    Short sequences tell components apart so weakly that plain EM crawls. So each round takes two
    steps, extrapolates along them (SQUAREM) and keeps the leap if it did not lose.
    """
    objective = -np.inf
    for _ in range(max_iter):
        once, reached = _step(chains, steps, smoothing)
        if reached - objective < tol:
            return chains, reached
        twice, objective = _step(once, steps, smoothing)
        landed, at_leap = _step(_leap(chains, once, twice), steps, smoothing)
        chains = landed if at_leap >= objective else twice
        objective = reached
    return chains, objective


def _step(chains: Chains, steps: Steps, smoothing: float) -> tuple[Chains, float]:
    """The next estimate, and the objective of the present one, prior included."""
    likelihoods, posterior = chains.explain(steps)
    posterior *= steps.weights
    moves = (posterior @ steps.counts).reshape(chains.log_moves.shape)
    prior = smoothing * (chains.log_moves.sum() + chains.log_weights.sum())
    objective = (likelihoods @ steps.weights + prior) / steps.weights.sum()
    return _normalised(posterior.sum(axis=1) + smoothing, moves + smoothing), float(objective)


def _leap(start: Chains, once: Chains, twice: Chains) -> Chains:
    first, second, third = (
        np.exp(np.append(each.log_weights, each.log_moves) / 2) for each in (start, once, twice)
    )
    # On square roots, a leap past zero is still a probability.
    change, bend = second - first, third - 2 * second + first
    stride = max(1.0, float(np.sqrt(change @ change / (bend @ bend + 1e-30))))
    ahead = (first + 2 * stride * change + stride**2 * bend) ** 2 + 1e-30
    weights, moves = np.split(ahead, [len(start.log_weights)])
    return _normalised(weights, moves.reshape(start.log_moves.shape))


def _normalised(weights: Floats, moves: Floats) -> Chains:
    return Chains(np.log(weights / weights.sum()), np.log(moves / moves.sum(2, keepdims=True)))
