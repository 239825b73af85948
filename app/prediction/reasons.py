"""Says in an editor's words why a draft is predicted as it is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from app.prediction.serving import SiteModel
from models_core.engagement.draft import IN_HEADLINE, Draft
from models_core.engagement.targets import DWELL, TARGETS

if TYPE_CHECKING:
    from models_core.engagement.features import Features
    from models_core.engagement.texts import Texts

LEAST_POINTS = 0.5
LEAST_SECONDS = 1
MEASURES = {
    "bounce": "the share who leave at once",
    "shallow": "the share who stop before half way",
    "deep": "the share who read it",
    "complete": "the share who read it and join the comments",
    "dwell_seconds": "the time spent on it",
    "read_rate": "the share who read it",
}


class Reason(BaseModel):
    cause: str = Field(description="`length`, `headline`, `media`, `topic` or `wording`.")
    measure: str
    effect: float = Field(
        description="On that measure, against an article typical in this respect."
    )
    text: str


def explain(
    model: SiteModel, draft: Draft, texts: "Texts", features: "Features", topic: Sequence[str]
) -> list[Reason]:
    """The strongest first. `topic` holds the words of the draft's main topic."""
    from models_core.engagement.effects import effects

    target = model.main_target
    found = effects(model.predictor, features, target)
    usual_words = model.predictor.archive.usual_words
    subjects = {
        "length": f"Its length ({_count(texts.text_words[0], 'word')}; {usual_words:,} is usual)",
        "headline": f"Its headline's length ({_count(texts.title_words[0], 'word')})",
        "media": _media(draft),
        "topic": "Its subject" + _examples(topic[:4]),
        "wording": "Its wording" + _examples([_quoted(word) for word in found.words]),
    }
    reasons = []
    for cause, change in sorted(found.changes.items(), key=lambda item: -abs(item[1])):
        size = abs(change) if target == DWELL else 100 * abs(change)
        if size < (LEAST_SECONDS if target == DWELL else LEAST_POINTS):
            break
        amount = _count(max(size, 1), "second" if target == DWELL else "percentage point")
        verb = "raises" if change > 0 else "lowers"
        text = f"{subjects[cause]} {verb} {MEASURES[TARGETS[target]]} by about {amount}."
        reasons.append(Reason(cause=cause, measure=TARGETS[target], effect=change, text=text))
    return reasons


def _media(draft: Draft) -> str:
    if not draft.media:
        return "Having no image or video"
    videos = sum(medium.is_video for medium in draft.media)
    counts = {"image": len(draft.media) - videos, "video": videos}
    return "Having " + " and ".join(_count(n, noun) for noun, n in counts.items() if n)


def _quoted(word: str) -> str:
    plain = word.removeprefix(IN_HEADLINE)
    return f"“{plain}”" + " in the headline" * (plain != word)


def _examples(words: Sequence[str]) -> str:
    return f" ({', '.join(words)})" if words else ""


def _count(number: float, noun: str) -> str:
    return f"{round(number):,} {noun}{'' if round(number) == 1 else 's'}"
