"""The beacon: all that the tracker knows of one view so far. `docs/beacon.md` explains the keys."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, OnErrorOmit, ValidationError, model_validator

from app.collect.refusals import Outcome, Refused

MAX_BEACON_BYTES = 32 * 1024
MAX_VIEW_MS = 24 * 3600 * 1000
MAX_PIXELS = 10_000_000
MAX_URL_LENGTH = 2048

Number = Annotated[int, Field(ge=-MAX_PIXELS, le=MAX_VIEW_MS)]
Milliseconds = Annotated[int, Field(ge=0, le=MAX_VIEW_MS)]
Box = tuple[Number, Annotated[int, Field(ge=0, le=MAX_PIXELS)]]
Url = Annotated[str, Field(max_length=MAX_URL_LENGTH)]
Teaser = tuple[Url, Annotated[int, Field(ge=1, le=10_000)], Milliseconds, bool]
"""Target, position, time on screen, clicked."""
Question = Literal[
    "before_read",
    "after_read",
    "post_task",
    "topic_interest",
    "perceived_quality",
    "title_consistency",
]
Answer = Annotated[int, Field(ge=1, le=5)]


class Beacon(BaseModel):
    v: Literal[1]
    view: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{32}$")]
    seq: Annotated[int, Field(ge=0, lt=2**31, strict=True)]
    site: Annotated[str, Field(max_length=300)]
    url: Url
    kind: Literal["article", "live", "gallery", "video", "page"]
    end: bool = False

    canonical: Url = ""
    id: Annotated[str, Field(max_length=300)] = ""
    title: Annotated[str, Field(max_length=500)] = ""
    ref: Url = ""
    reader: Annotated[str, Field(max_length=128)] = ""
    segments: Annotated[tuple[Annotated[str, Field(max_length=50)], ...], Field(max_length=10)] = ()
    gpc: bool = False
    paywall: bool = False
    translated: bool = False
    touch: bool = False

    stops: Annotated[tuple[Number, ...], Field(max_length=4 * 1000)] = ()
    gaps: Annotated[tuple[Milliseconds, ...], Field(max_length=2 * 1000)] = ()
    paragraphs: Annotated[tuple[Number, ...], Field(max_length=3 * 1000)] = ()
    hashes: Annotated[str, Field(pattern=r"^[0-9a-f]*$")] = ""
    hidden: Annotated[tuple[Milliseconds, ...], Field(max_length=4 * 200)] = ()
    media: Annotated[tuple[Number, ...], Field(max_length=3 * 100)] = ()
    header: Box | None = None
    body: Box | None = None
    comments: Box | None = None
    interactions: Annotated[int, Field(ge=0, le=1_000_000)] = 0

    clicks: Annotated[tuple[Url, ...], Field(max_length=20)] = ()
    teasers: Annotated[tuple[Teaser, ...], Field(max_length=150)] = ()
    # A site's mistaken `answer` call should not cost the view.
    answers: dict[OnErrorOmit[Question], OnErrorOmit[Answer]] | None = None

    @model_validator(mode="after")
    def rows_make_sense(self) -> Self:
        stops, paragraphs = self.stops, self.paragraphs
        if (
            len(stops) % 4
            or len(paragraphs) % 3
            or len(self.gaps) % 2
            or len(self.hidden) % 4
            or len(self.media) % 3
        ):
            raise ValueError("a list of stops, gaps, paragraphs, hidden or media ends in mid-row")
        if 3 * len(self.hashes) != 8 * len(paragraphs):
            raise ValueError("hashes needs eight hex digits for each paragraph")
        if stops:
            times, flags = stops[2::4], stops[3::4]
            if min(times) < 0 or sum(times) > MAX_VIEW_MS:
                raise ValueError("the times of stops must be positive, and a day at most in all")
            if min(flags) < 0 or max(flags) > 3 or min(stops[1::4]) < 0:
                raise ValueError("a stop has unknown flags or a negative height")
        if paragraphs:
            letters = paragraphs[2::3]
            if min(paragraphs[1::3]) < 0 or min(letters) < 0 or sum(letters) > MAX_PIXELS:
                raise ValueError("a paragraph's height or letters are out of range")
        return self


# The first two branches step over an escaped backslash and a whole surrogate pair.
_ESCAPES = re.compile(
    rb"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}|\\u0000", re.I
)
_validate_json = Beacon.__pydantic_validator__.validate_json


def without_unstorable(body: bytes) -> bytes:
    """Drop NULs and lone surrogates. A title cut in mid-emoji should not cost its view."""
    return _ESCAPES.sub(rb"\1", body) if b"\\" in body else body


def parse_beacon(body: bytes) -> Beacon:
    try:
        return _validate_json(body)
    except ValidationError as error:
        fault = error.errors(include_url=False, include_input=False)[0]
        where = ".".join(map(str, fault["loc"]))[:60] or "beacon"
        raise Refused(Outcome.MALFORMED, f"{where}: {fault['msg']}") from None
