"""The reports again, by loops over the record of what was sent."""

from datetime import timedelta
from statistics import fmean

from pytest import approx

from models_core.intervals import wilson_interval

LEVELS = ["bounce", "shallow", "deep", "complete"]
MEANS = ["dwell_seconds", "engaged_seconds", "read_share", "reading_ratio"]


def random_query(random, room):
    first, last = sorted(random.choices(room.days, k=2))
    choices = {
        "device": ["mobile", "desktop", "tablet"],
        "source": ["search", "social", "direct", "internal"],
        "referrer": ["google.com", "facebook.com", "news.example"],
        "campaign": ["spring", "=sum(1)"],
        "country": ["GB", "IN"],
        "segment": ["member", "member+", "local"],
        "kind": ["article", "page", "live"],
        "article": ["a0", "a11", "a3", "a4"],
        "author": ["Ada", "Björn", "Chen"],
        "section": ["World", "Sport", "Money"],
        "tag": ["rain", "tax", "cup"],
    }
    options = {name: random.sample(among, random.randint(1, 2)) for name, among in choices.items()}
    options |= {"published_from": random.choice(room.days[:3]), "published_to": room.days[3]}
    options |= {"first_24_hours": True}
    query = dict(random.sample(list(options.items()), random.randint(0, 3)))
    extras = {"from": first, "to": last, "include_paywalled": True}
    return query | {name: value for name, value in extras.items() if random.random() < 0.4}


def chosen(room, query):
    return [
        view
        for view in room.views
        if all(_passes(room, view, name, wanted) for name, wanted in query.items())
    ]


def rated(views, query):
    return [v for v in views if v.article and (query.get("include_paywalled") or not v.paywalled)]


def names(room, view, dimension):
    """The groups that a view is in."""
    if dimension == "segment":
        return view.segment
    if dimension not in ("author", "section", "tag"):
        return [getattr(view, dimension)]
    article = room.articles.get(view.article)
    if not article:
        return []
    return [article.section] if dimension == "section" else getattr(article, f"{dimension}s")


def _passes(room, view, name, wanted):
    published = view.article and room.articles[view.article].published
    match name:
        case "include_paywalled":
            return True
        case "from":
            return view.day >= wanted
        case "to":
            return view.day <= wanted
        case "published_from":
            return published and published.astimezone(room.site.zone).date() >= wanted
        case "published_to":
            return published and published.astimezone(room.site.zone).date() <= wanted
        case "first_24_hours":
            return published and view.at < published + timedelta(hours=24)
        case "article":
            return view.article in [room.articles[name].id for name in wanted]
    return set(names(room, view, name)) & set(wanted)


def went_on(room, view):
    later = [
        other
        for other in room.views
        if other.reader == view.reader and other.day == view.day and other.at > view.at
        if other.article
    ]
    following = min(later, key=lambda other: other.at, default=None)
    return bool(
        following
        and following.source == "internal"
        and following.article != view.article
        and following.at - view.at <= timedelta(hours=1)
    )


def mean(values):
    values = list(values)
    return approx(fmean(values), abs=1e-6) if values else None


def rate(hits):
    hits = [bool(hit) for hit in hits]
    interval = wilson_interval(sum(hits), len(hits))
    return {"views": sum(hits), "share": mean(hits), "interval": interval and approx(interval)}


def figures(room, views, query):
    counted = rated(views, query)
    measured = [view.measured for view in counted]
    return {
        "page_views": len(views),
        "views": len(counted),
        "paywalled_views": sum(view.paywalled for view in views),
        "reading_seconds": approx(sum(each["dwell_seconds"] for each in measured)),
        **{name: mean(each[name] for each in measured) for name in MEANS},
        "levels": {level: rate(each["level"] == level for each in measured) for level in LEVELS},
        "read_rate": rate(each["read"] for each in measured),
        "finish_rate": rate(each["finished"] for each in measured),
        "recirculation": rate(went_on(room, view) for view in counted if view.reader),
    }


def without_usual(reply):
    if not isinstance(reply, dict):
        return reply
    return {name: without_usual(value) for name, value in reply.items() if name != "usual"}


def seconds_at(view, y):
    return sum(seconds for top, bottom, seconds in view.stops if top <= y < bottom)
