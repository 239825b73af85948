"""How the site is read: the analyses of Lagun and Lalmas."""

from functools import partial

from fastapi import APIRouter, Response

from app.dashboard.charts import Chart, Line, Values
from app.dashboard.diagrams import AREAS, moves_of
from app.dashboard.page import ThisPage
from app.dashboard.wording import count, duration, named, percent
from app.reports.attention import attention_by_position
from app.reports.levels import level_table
from app.reports.media import media_effects
from app.reports.patterns import reading_patterns
from app.reports.query import Query

router = APIRouter(prefix="/ui/reading")

NOTICEABLE_SHARE = 0.01
MEDIA_STYLES = {"image": "main", "video": "before", "without": "usual"}


@router.get("")
def levels(page: ThisPage) -> Response:
    query = page.query(Query)
    attention = attention_by_position(page.conn, page.site, query)
    axis = page.choice("axis", "shares", "pixels")
    curves = attention.shares if axis == "shares" else attention.pixels
    labels = [percent(at) if axis == "shares" else _pixels(at) for at in curves.positions]
    if axis == "pixels":
        labels = labels[: _reach(curves.overall.seconds)]
    lines = [
        Line(named(level), curve.seconds, level)
        for level, curve in curves.levels.items()
        if any(curve.views)
    ]
    lines.append(Line("All views", curves.overall.seconds, "overall"))
    return page.show(
        "reading/levels.html",
        table=level_table(page.conn, page.site, query),
        sample=attention.sample,
        axis=axis,
        chart=Chart("Time on screen by position", labels, lines, duration),
    )


@router.get("/patterns")
def patterns(page: ThisPage) -> Response:
    found = reading_patterns(page.conn, page.site, page.query(Query))
    return page.show("reading/patterns.html", found=found, areas=AREAS, moves_of=moves_of)


@router.get("/media")
def media(page: ThisPage) -> Response:
    effects = media_effects(page.conn, page.site, page.query(Query))
    conditions = {name: getattr(effects, name) for name in MEDIA_STYLES}
    by_position = [
        Line(named(name), condition.by_position.seconds, MEDIA_STYLES[name])
        for name, condition in conditions.items()
    ]
    densities = [
        Line(named(name), condition.first_screen.density, MEDIA_STYLES[name])
        for name, condition in conditions.items()
        if condition.first_screen.density
    ]
    positions = [
        _pixels(at) for at in effects.positions[: _reach(effects.without.by_position.seconds)]
    ]
    seconds = [duration(at) for at in effects.first_screen_seconds]
    return page.show(
        "reading/media.html",
        sample=effects.sample,
        conditions=conditions,
        by_position=Chart("Time on screen by position", positions, by_position, duration),
        first_screen=Chart(
            "Time on the first screen", seconds, densities, partial(percent, places=1)
        ),
    )


def _reach(seconds: Values) -> int:
    """How many positions to show. Beyond them, pages have ended or nobody comes."""
    least = NOTICEABLE_SHARE * max((value or 0 for value in seconds), default=0)
    return max((at for at, value in enumerate(seconds, 1) if (value or 0) >= least), default=0)


def _pixels(position: float) -> str:
    return f"{count(position)} px"
