"""Generates the demo's articles from the phrases in `templates/articles.toml`."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import Any

from app.articles.records import ArticleRecord

BAIT_SHARE = 0.08
PIECES_AFTER_LEAD = 4
ANGLES = ("analysis", "explainer", "report", "interview")


@dataclass(frozen=True)
class Piece:
    record: ArticleRecord
    subject: str
    traits: dict[str, Any]
    """Fields of its `Story`, where they are not left to chance."""


def write_pieces(random: Random) -> list[Piece]:
    """In the order of their publication. All are generated but the lead."""
    phrases = tomllib.loads((files("app.demo") / "templates/articles.toml").read_text("utf-8"))
    plan = [
        (name, beat["subjects"][number % len(beat["subjects"])], number // len(beat["subjects"]))
        for name, beat in phrases["beats"].items()
        for number in range(beat["stories"])
    ]
    random.shuffle(plan)
    pieces: list[Piece] = []
    for beat, subject, sequel in plan:
        pieces.append(_generate(random, phrases, beat, subject, sequel, pieces))
    lead = phrases["lead"]
    links = " ".join(_linking_sentences(random, phrases, lead["beat"], lead["subject"], pieces, 2))
    record = _record(lead["title"], lead["beat"], "report", [*lead["paragraphs"], links])
    pieces.insert(-PIECES_AFTER_LEAD, Piece(record, lead["subject"], lead["traits"]))
    return pieces


def _generate(
    random: Random, phrases: Any, beat: str, subject: str, sequel: int, earlier: list[Piece]
) -> Piece:
    own = phrases["beats"][beat]
    sentences = random.sample(phrases["general"], random.randint(6, len(phrases["general"])))
    sentences += own["sentences"]
    sentences += _linking_sentences(random, phrases, beat, subject, earlier, random.randint(2, 5))
    random.shuffle(sentences)
    paragraphs = [random.choice(phrases["openings"])]
    while sentences:
        paragraphs.append(" ".join(sentences[: (taken := random.randint(2, 4))]))
        del sentences[:taken]

    is_bait = sequel < len(phrases["baits"]) and random.random() < BAIT_SHARE
    headlines = phrases["baits" if is_bait else "headlines"]
    # Pieces on one subject take turns, so that no two have the same headline.
    headline = headlines[(own["subjects"].index(subject) + sequel) % len(headlines)]
    names = {"subject": subject, "Subject": subject.capitalize()}
    paragraphs = [paragraph.format(**names) for paragraph in paragraphs]
    record = _record(headline.format(**names), beat, random.choice(ANGLES), paragraphs)
    appeal = own["appeal"] + random.gauss(0, 0.3)
    traits = {"appeal": appeal - 1.3, "popularity": 2.5} if is_bait else {"appeal": appeal}
    return Piece(record, subject, traits)


def _linking_sentences(
    random: Random, phrases: Any, beat: str, subject: str, earlier: list[Piece], count: int
) -> list[str]:
    latest = list({piece.subject: piece for piece in earlier if piece.subject != subject}.values())
    latest.sort(key=lambda piece: random.random() * (4 if piece.record.section == beat else 1))
    return [
        sentence.format(other=f'<a href="{piece.record.url}">{piece.subject}</a>')
        for sentence, piece in zip(
            random.sample(phrases["linking"], count), reversed(latest), strict=False
        )
    ]


def _record(title: str, beat: str, angle: str, paragraphs: list[str]) -> ArticleRecord:
    slug = "-".join(re.findall(r"\w+", title.lower()))
    return ArticleRecord(
        id=slug,
        url=f"/news/{slug}",
        title=title,
        authors=[f"{beat} desk"],
        section=beat,
        tags=[beat.lower(), angle],
        html="".join(f"<p>{paragraph}</p>" for paragraph in paragraphs),
    )
