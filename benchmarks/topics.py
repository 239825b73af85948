"""Training beside tomotopy: nanoseconds per token and sweep, set-up included, and likelihood.

Set READGAUGE_VECTOR_PATH=avx2 and TOMOTOPY_ISA=avx2 to hold both to AVX2.
"""

import warnings
from itertools import product

import numpy as np
import tomotopy

from benchmarks import topics_setting as setting
from benchmarks.topics_setting import ALPHA, BETA, timed
from models_core.topics.lda import LDA
from models_core.topics.paths import kernel
from models_core.topics.tune import Tune


def main() -> None:
    parser = setting.parser(__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--sweeps", type=int, default=200)
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "The training result may differ")

    X = setting.word_counts(options.corpus)
    documents = setting.token_lists(X)
    simulated_profiles = np.random.default_rng(0).dirichlet([3, 4, 5, 1], X.shape[0])
    to_nanoseconds = 1e9 / (X.sum() * options.sweeps)
    print(f"{options.sweeps} sweeps; {kernel().__name__}; tomotopy on {tomotopy.isa}")
    print("Targets: 4 times (2.5 with only AVX2), a likelihood as high, TUNE at most 1.3 of LDA")
    print("   K threads  tomotopy    LDA  times   TUNE  of LDA  likelihood: tomotopy      LDA")
    for n_topics, n_threads in product(options.topics, options.threads):
        settings = n_topics, ALPHA, BETA, options.sweeps, n_threads
        theirs, rival = timed(setting.fit_tomotopy, documents, n_topics, options.sweeps, n_threads)
        ours, model = timed(LDA(*settings).fit, X)
        tune, _ = timed(Tune(*settings).fit, X, simulated_profiles)
        print(
            f"{n_topics:4} {n_threads:7} {theirs * to_nanoseconds:9.1f}"
            f" {ours * to_nanoseconds:6.1f} {theirs / ours:6.1f}"
            f" {tune * to_nanoseconds:6.1f} {tune / ours:7.2f}"
            f" {rival.ll_per_word:21.3f} {model.log_likelihood():8.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
