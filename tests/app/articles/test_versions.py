import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.articles.alignment import Outline, match_paragraphs
from tests.app.articles.newsroom import story

TEXT = story(12)
STUB = [*TEXT[:2], "Subscribe to read on."]
FIXED = [*TEXT[:3], TEXT[3].replace("a", "e", 1), *TEXT[4:]]
IN_ORDER = list(range(12))


@pytest.fixture
def key(room):
    return room.view("/a1", own_id="a1")


def is_the_text(room, key, version):
    alignment = room.align(key, version)
    return room.article(key)["source"] == "readers" and alignment.positions[version] == list(
        range(len(alignment.paragraphs))
    )


def test_text_is_null_until_it_is_known(room, key):
    version = room.read(key, TEXT)
    assert room.align(key, version) == ([None] * 12, {version: IN_ORDER})
    room.put("a1", text="\n\n".join(TEXT))
    assert room.align(key, version) == (TEXT, {version: IN_ORDER})
    assert room.article(key)["revision"] == 1


def test_an_edit_is_a_revision_and_paragraphs_keep_their_history(room, key):
    room.put("a1", text="\n\n".join(TEXT))
    version = room.read(key, TEXT)
    new, replaced = "A new opening.", "x" * len(TEXT[6])
    edited = [new, TEXT[11], *FIXED[:5], replaced, *FIXED[7:11]]
    assert room.put("a1", text="\n\n".join(edited))["revision"] == 2
    assert room.align(key, version).positions[version] == [2, 3, 4, 5, 6, -1, -1, 8, 9, 10, 11, 1]


def test_the_cms_wins_over_any_number_of_readers(room, key):
    room.put("a1", text="\n\n".join(TEXT))
    version = room.read(key, FIXED, times=100)
    assert room.align(key, version) == (TEXT, {version: IN_ORDER})


def test_the_version_that_most_saw_wins_over_the_first(room, key):
    forged = room.read(key, story(40, seed=1))
    true = room.read(key, TEXT, times=2)
    assert is_the_text(room, key, true)
    assert room.align(key, forged).positions[forged] == [-1] * 40
    assert room.stubs(true) == set()


@pytest.mark.parametrize("odd", [story(40, seed=1), TEXT + story(40, seed=1), TEXT[:9], TEXT[:1]])
def test_one_odd_view_changes_no_paragraphs(room, key, odd):
    true = room.read(key, TEXT, times=2)
    room.read(key, odd)
    room.read(key, odd, times=5, is_new_view=False)
    assert is_the_text(room, key, true)
    assert room.stubs(true) == room.restated() == set()


def test_a_rare_mistake_of_the_tracker_makes_no_stubs(room, key):
    true = room.read(key, TEXT, times=500)
    room.read(key, TEXT + story(40, seed=1), times=3)
    assert is_the_text(room, key, true)


def test_a_stub_after_the_full_text_never_becomes_the_text(room, key):
    full = room.read(key, TEXT)
    stub = room.read(key, STUB, times=300)
    assert is_the_text(room, key, full)
    assert room.stubs(full, stub) == {stub}
    assert room.restated() == set()


@pytest.mark.parametrize(("stub_views", "full_views"), [(1, 1), (2, 1), (300, 2)])
def test_a_stub_before_the_full_text_is_found_out(room, key, stub_views, full_views):
    stub = room.read(key, STUB, times=stub_views)
    assert room.stubs(stub) == set()
    full = room.read(key, TEXT, times=full_views)
    room.read(key, STUB, times=100)
    assert is_the_text(room, key, full)
    assert room.stubs(full, stub) == {stub}
    assert room.restated() == {key}


def test_the_cms_shows_up_a_stub(room, key):
    stub = room.read(key, STUB, times=10)
    room.put("a1", text="\n\n".join(TEXT))
    assert room.stubs(stub) == {stub}
    assert room.restated() == {key}


def test_a_declared_paywall_is_no_text(room, key):
    room.read(key, STUB, times=10, paywalled=True)
    assert room.article(key)["paragraphs"] is None


def test_a_translation_counts_by_position_and_is_neither_text_nor_stub(room, key):
    translated = room.read(key, [f"港{n}" for n in range(12)], times=50, translated=True)
    original = room.read(key, TEXT)
    assert is_the_text(room, key, original)
    assert room.article(key)["revision"] == 1
    assert room.align(key, translated).positions[translated] == IN_ORDER
    assert room.stubs(translated) == set()


def test_when_readers_move_to_an_edit_it_becomes_the_text_and_is_fetched(room, key, conn):
    old = room.read(key, TEXT, times=1000)
    conn.execute("UPDATE article_fetches SET due_at = NULL")
    new = room.read(key, ["An update.", *FIXED], times=10)
    assert is_the_text(room, key, old)
    room.read(key, ["An update.", *FIXED], times=40)
    assert is_the_text(room, key, new)
    assert room.align(key, old).positions[old] == list(range(1, 13))
    assert room.article(key)["revision"] == 2
    assert room.article(key)["fetch"]["due_at"]


def test_variants_that_run_side_by_side_do_not_take_turns(room, key):
    for _ in range(10):
        room.read(key, TEXT, times=5)
        room.read(key, FIXED, times=6)
    assert room.article(key)["revision"] <= 2


def test_early_readers_of_a_live_blog_met_no_paywall(room):
    key = room.view("/live", kind="live")
    early = room.read(key, TEXT[-3:], times=3)
    late = room.read(key, TEXT, times=5)
    assert is_the_text(room, key, late)
    assert room.stubs(early) == set()


def test_early_readers_of_a_story_that_grew_met_no_paywall(room, key):
    room.put("a1", text="\n\n".join(TEXT[:3]))
    early = room.read(key, TEXT[:3], times=3)
    room.put("a1", text="\n\n".join(TEXT))
    assert room.stubs(early) == set()


outlines = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 30)), max_size=15).map(
    lambda pairs: Outline([value for value, _ in pairs], [size for _, size in pairs])
)


@given(outlines, outlines)
def test_no_two_paragraphs_share_a_place(old, new):
    places = [place for place in match_paragraphs(old, new, {}) if place >= 0]
    assert len(places) == len(set(places))
    assert all(place < len(new.hashes) for place in places)
