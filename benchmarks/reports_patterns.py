"""Times MarkovMixture on a million simulated sequences of a planted mixture.

python -m benchmarks.reports_patterns
"""

import time

import numpy as np

from models_core import MarkovMixture

VIEWS = 1_000_000
WEIGHTS = [0.3, 0.25, 0.18, 0.12, 0.09, 0.06]
END = 4


def planted(views: int = VIEWS) -> list[list[int]]:
    """Four states, and a chance of a fifth to end at each step: far more varied than readers."""
    random = np.random.default_rng(1)
    bounds = random.dirichlet([0.4] * END, (len(WEIGHTS), END + 1)).cumsum(axis=2)
    components = random.choice(len(WEIGHTS), views, p=WEIGHTS)
    lengths = random.geometric(0.2, views)
    starts = lengths.cumsum() - lengths
    states, last = np.zeros(lengths.sum(), int), np.full(views, END)
    for step in range(lengths.max()):
        going = np.flatnonzero(lengths > step)
        passed = bounds[components[going], last[going], :-1] < random.random((len(going), 1))
        states[starts[going] + step] = last[going] = passed.sum(axis=1)
    flat = states.tolist()
    return [flat[start:end] for start, end in zip(starts, starts + lengths, strict=True)]


def main() -> None:
    sequences = planted()
    print(f"{VIEWS:,} sequences, {len(set(map(tuple, sequences))):,} distinct; planted {WEIGHTS}")
    for sizes in (len(WEIGHTS), range(1, 9)):
        start, cpu = time.perf_counter(), time.process_time()
        weights = MarkovMixture(sizes).fit(sequences).weights_.round(3).tolist()
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
        print(f"n_components={sizes}: {seconds:.1f} s, {cpu:.1f} s of CPU (target: 10 s) {weights}")


if __name__ == "__main__":
    main()
