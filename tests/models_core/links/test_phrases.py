import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models_core.links.codes import encode, padded
from models_core.links.phrases import Phrases, match_titles, whole_titles

WORDS = st.lists(st.sampled_from(["a", "b", "c"]), max_size=4)


@given(st.lists(WORDS, min_size=1, max_size=8), st.lists(WORDS, max_size=6))
def test_matching_finds_what_a_plain_search_finds(titles, passages):
    phrases = Phrases.of(whole_titles(np.arange(len(titles)), padded(titles)))
    codes = encode(map(" ".join, passages))
    words = [word for passage in passages for word in (*passage, "")]
    expected = {
        key: (starts[0], len(starts))
        for key, title in enumerate(titles)
        if title
        and (starts := [i for i in range(len(words)) if words[i : i + len(title)] == title])
    }
    found = phrases.match(codes)
    rows = zip(found.entries["key"], found.starts, found.mentions, strict=True)
    assert {key: (start, count) for key, start, count in rows} == expected

    chosen = match_titles(phrases, codes, [0], 10)
    taken = [word for proposal in chosen for word in range(proposal.start, proposal.end)]
    assert len(taken) == len(set(taken))
    assert bool(chosen) == bool(expected.keys() - {0})
    assert all(words[p.start : p.end] == titles[p.key] and p.key for p in chosen)
