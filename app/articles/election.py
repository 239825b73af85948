"""Which of the versions that readers saw is the article's text."""

import heapq
from dataclasses import dataclass

from app.articles.document import HASH_BYTES, split_hashes

HALF_LIFE_VIEWS = 20
# How many times the current text's recent views show that readers have moved on.
CLEAR_LEAD = 3
TEASER_PARAGRAPHS = 4
# A longer text with a smaller share of the views is taken for a tracker's mistake.
MIN_FULL_TEXT_SHARE = 0.05
MAX_CANDIDATES = 12


@dataclass(eq=False, slots=True)
class Version:
    id: int
    article_id: int
    hashes: bytes
    letter_count: int
    is_translated: bool = False
    is_stub: bool = False
    is_outdated: bool = False
    """The fetched page was edited after readers saw this."""
    share_on_page: float = 0.0
    views: int = 0
    """Only those that were neither translated nor paywalled."""
    recent_views: float = 0.0
    last_view: int = 0
    """How many views the article had when this version was last seen."""

    @property
    def paragraph_count(self) -> int:
        return len(self.hashes) // HASH_BYTES

    def recent(self, article_views: int) -> float:
        """Views, each of which fades as later ones of the article come."""
        return self.recent_views * 0.5 ** (max(article_views - self.last_view, 0) / HALF_LIFE_VIEWS)

    def count_view(self, article_views: int) -> None:
        self.recent_views = self.recent(article_views) + 1
        self.last_view = article_views
        self.views += 1


def elect(
    versions: list[Version], current_id: int | None, fetched: Version | None, *, is_live: bool
) -> Version | None:
    """None leaves the text to `fetched`, the body of the fetched page, if there is one."""
    total = sum(version.views for version in versions)
    credible = [version for version in versions if _is_credible(version, fetched, is_live)]
    current = next((version for version in credible if version.id == current_id), None)
    candidates = heapq.nlargest(MAX_CANDIDATES, credible, key=lambda v: v.recent(total))
    if current and current not in candidates:
        candidates.append(current)
    whole = [
        version
        for version in candidates
        if not any(_completes(other, version, other is current) for other in candidates)
    ]
    if not whole:
        return None
    if current is None or current not in whole:
        return max(whole, key=lambda version: (version.views, -version.id))
    return next((rival for rival in whole if _overtakes(rival, current, total)), current)


def is_stub(version: Version, letter_count: int, paragraph_count: int) -> bool:
    """Whether it holds under half of a text of that size."""
    if version.is_translated:  # Scripts differ in how many letters they need.
        return 2 * version.paragraph_count < paragraph_count
    return 2 * version.letter_count < letter_count


def share_among(hashes: bytes, others: bytes) -> float:
    own = set(split_hashes(hashes))
    return len(own.intersection(split_hashes(others))) / max(len(own), 1)


def _is_credible(version: Version, fetched: Version | None, is_live: bool) -> bool:
    if not version.views or not version.hashes:
        return False
    if fetched is None:
        return True
    if version.is_outdated and version.recent_views < HALF_LIFE_VIEWS:
        return False
    if not is_live and _is_opening_of(version, fetched):
        return False
    if version.views > 1:
        return True
    if 2 * fetched.letter_count < version.letter_count:
        return _completes(version, fetched, False) or version.share_on_page > 0.9
    return version.share_on_page >= 0.5


def _is_opening_of(version: Version, fetched: Version) -> bool:
    """Size alone is no proof: a fetched body may hold menus, or a hidden copy of the text."""
    half = (fetched.paragraph_count + 1) // 2
    is_early = share_among(version.hashes, fetched.hashes[: half * HASH_BYTES]) > 0
    return 2 * version.letter_count < fetched.letter_count and (
        version.paragraph_count <= 2
        or (is_early and version.paragraph_count <= max(half, TEASER_PARAGRAPHS))
    )


def _completes(full: Version, part: Version, is_current: bool) -> bool:
    """Whether `part` is believed to be a paywall's stub of `full`."""
    if 2 * part.letter_count >= full.letter_count:
        return False
    is_teaser = part.paragraph_count <= TEASER_PARAGRAPHS
    # A stub ends in a cut sentence and an offer, so it may share little with the text, or nothing.
    is_its_start = share_among(part.hashes[: 2 * HASH_BYTES], full.hashes) > 0
    if not is_its_start:
        return part.paragraph_count <= 2 and full.views > 1
    if full.views > 1 or is_current:
        return is_teaser or full.views >= MIN_FULL_TEXT_SHARE * part.views
    # One view outweighs only a text that is not yet established.
    return part.views <= (2 if is_teaser else 1)


def _overtakes(rival: Version, current: Version, total: int) -> bool:
    if rival.views < 2:
        return False
    # Without these margins, two variants that are served side by side would take turns.
    is_ahead = rival.id > current.id and rival.views > current.views
    return rival.recent(total) > (1 if is_ahead else CLEAR_LEAD) * current.recent(total)
