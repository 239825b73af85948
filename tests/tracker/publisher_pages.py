"""Simulated pages in the shapes that common publishing systems give them, with style sheets."""

import json

from tests.tracker.pages import paragraph_text, tag

HEADLINE = "Harbour wall will be repaired before the winter storms"
TEXT = [paragraph_text(index) for index in range(9)]
SHEET = """<style>
* { box-sizing: border-box } body { margin: 0; font: 18px/1.5 serif }
.top { position: sticky; top: 0; display: flex; gap: 1em; height: 56px; background: white }
.columns { display: grid; grid-template-columns: 2fr 1fr; gap: 24px }
.grid { display: grid; grid-template-columns: repeat(3, 1fr); gap: 16px }
.grid > * { position: relative } .cover { position: absolute; inset: 0 }
img { display: block; width: 100%; aspect-ratio: 16 / 9 } .off { display: none }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden }
</style>"""
OWN_TITLE = f"<h1>{HEADLINE}</h1>"


def each(shape, texts=TEXT):
    return "".join(shape.format(text) for text in texts)


def filler(count, shape="<p>{}</p>"):
    return each(shape, (paragraph_text(index, "unrelated") for index in range(count)))


def cards(shape, count=9, host=""):
    items = "".join(
        shape.format(
            url=f"{host}/news/ferry-timetable-changes-{n}",
            title=f"Ferry timetable changes again as crews vote on offer {n}",
            summary=paragraph_text(n, "ferry")[:140],
        )
        for n in range(count)
    )
    return f'<div class="grid">{items}</div>'


def data(**fields):
    return f'<script type="application/ld+json">{json.dumps(fields)}</script>'


def page(content, head="", title=HEADLINE):
    menu = each('<a href="/{0}">{0}</a>', ["news", "sport", "business", "culture", "weather"])
    return f"""<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">
<title>{title} | The Courier</title>{SHEET}{head}{tag()}
<body><div class="top"><a href="/">The Courier</a>{menu}</div>{content}
<div class="x9f"><p>The Courier is published in the harbour town. All rights reserved.</p>
{menu}</div></body></html>"""


PLAIN = each("<p>{}</p>")
STORY_DATA = data(**{"@type": "NewsArticle", "headline": HEADLINE})
CARD = '<div><img alt=""><h3><a href="{url}">{title}</a></h3><p>{summary}</p></div>'
COVERED = '<div><h3>{title}</h3><p>{summary}</p><a class="cover" href="{url}"></a></div>'
PICTURED = '<div><a href="{url}"><img alt=""></a><h3>{title}</h3><p>{summary}</p></div>'
ROW = '<li><a href="{url}">{title}</a></li>'

# Each with the paragraphs of its text.
ARTICLES = {
    "blog theme": (
        page(f"""<div class="columns"><article class="post category-advertising tag-consent">
<header class="entry-header">{OWN_TITLE}<span class="byline">By Ann Lee</span></header>
<div class="entry-content">{PLAIN}<div class="sharedaddy sd-sharing-enabled"><h3>Share:</h3></div>
<div id="jp-relatedposts">{cards(CARD, 3)}</div></div><div class="author-bio">{filler(1)}</div>
</article><div id="secondary" class="widget-area">{filler(3)}</div></div>
<div id="comments"><ol>{filler(20, '<li class="comment"><p>{}</p></li>')}</ol></div>"""),
        TEXT,
    ),
    "utility classes": (
        page(f"""<div class="mx-auto">{OWN_TITLE}<div class="text-sm">By Ann Lee</div></div>
<div class="columns"><div class="prose prose-figcaption:text-sm has-ads">{PLAIN}</div>
<div class="p-4">{filler(3)}</div></div>{cards(CARD)}"""),
        TEXT,
    ),
    "a wrapper for each paragraph": (
        page(f"""<main><article><div class="sc-a1">{OWN_TITLE}</div>
{each('<div class="sc-b2"><div class="sc-c3"><p class="sc-d4">{}</p></div></div>')}
<div class="sc-e5">{cards(CARD, 3)}</div></article></main>"""),
        TEXT,
    ),
    "page builder": (
        page(
            f'<div class="builder"><section class="row r0">{OWN_TITLE}</section>'
            + "".join(
                f'<section class="row r{n}"><div class="column c{n}"><div class="widget w{n}">'
                f'<div class="inner">{each("<p>{}</p>", TEXT[3 * n - 3 : 3 * n])}</div></div></div>'
                '<div class="column"><img alt=""></div></section>'
                for n in (1, 2, 3)
            )
            + "</div>"
        ),
        TEXT,
    ),
    "rich-text editor": (
        page(f"<div>{OWN_TITLE}<div>{each('<div class=block><span>{}</span></div>')}</div></div>"),
        TEXT,
    ),
    "tables": (
        page(f"""<form><table><tr><td width=150>{cards(ROW, 20)}</td><td><font size=5>
<b>{HEADLINE}</b></font><table><tr><td><font>{"<br><br>".join(TEXT)}</font></td></tr></table>
</td></tr></table></form>"""),
        TEXT,
    ),
    "a copy for phones": (
        page(f"""<article>{OWN_TITLE}<div class="text off">{PLAIN}</div>
<div class="text">{PLAIN}</div></article>"""),
        TEXT,
    ),
    "interview": (
        page(f"<article>{OWN_TITLE}<div>{each('<p class=dialogue>{}</p>')}</div></article>"),
        TEXT,
    ),
    "a paid part": (
        page(f"""<article>{OWN_TITLE}<div class="text"><p class="lead">{TEXT[0]}</p>
<div class="paid">{each("<p>{}</p>", TEXT[1:])}</div></div></article>"""),
        TEXT,
    ),
    "briefing of linked items": (
        page(
            f"<main>{OWN_TITLE}<div>"
            + each('<h2><a href="/news/item-1">The ferry is late again</a></h2><p>{}</p>')
            + "</div></main>",
            STORY_DATA,
        ),
        TEXT,
    ),
    "news flash among teasers": (
        page(
            f"<main>{OWN_TITLE}<div>{each('<p>{}</p>', TEXT[:2])}</div></main>{cards(CARD, 6)}",
            STORY_DATA,
        ),
        TEXT[:2],
    ),
    "short title and text": (
        page(
            f"<div><h1>Quay shut</h1><div>{each('<p>{}</p>', TEXT[:2])}</div></div>{cards(ROW)}",
            STORY_DATA,
            "Quay shut",
        ),
        TEXT[:2],
    ),
    "app with its state in the page": (
        page(
            f"<article>{OWN_TITLE}<div>{PLAIN}</div></article>",
            '<script type="application/json">{"menu": [{"__typename": "LiveBlogLink"}]}</script>',
        ),
        TEXT,
    ),
    "teasers with an h1 ahead of the story": (
        page(
            cards('<article><h1>{title}</h1><a class="cover" href="{url}"></a></article>', 3)
            + f"<article>{OWN_TITLE}<div>{PLAIN}</div></article>"
        ),
        TEXT,
    ),
    "dated teasers inside the text": (
        page(
            f"<article>{OWN_TITLE}<div>{PLAIN}<ul class=more>"
            + cards('<li><a href="{url}">{title}</a><time></time></li>', 8)
            + "</ul></div></article>"
        ),
        TEXT,
    ),
}

LISTS = {
    name: page(content, title="Local news")
    for name, content in {
        "cards": f'<h1 class="unseen">The Courier</h1>{cards(CARD)}',
        "links laid over the cards": f"<h1>Local news</h1>{cards(COVERED)}",
        "only the pictures are links": cards(PICTURED),
        "stories on a subdomain": cards(CARD, host="//sport.localhost"),
        "a lead story with the h1": f"""<article>{OWN_TITLE}{filler(2)}
            <a href="/news/harbour-wall-1">Read on</a></article>{cards(CARD)}""",
        "a lead story under a cover": f"""<main><article>{OWN_TITLE}{filler(1)}
            <a class="cover" href="/news/harbour-wall-1"></a></article>{cards(COVERED)}</main>""",
        "whole posts": cards(
            f'<article><h2><a href="{{url}}">{{title}}</a></h2><div>{PLAIN}</div></article>', 5
        ),
        "an introduction": f"<h1>Local news</h1><div>{filler(3)}</div>{cards(CARD, 12)}",
        "an author": f"<main><h1>Ann Lee</h1><div>{filler(2)}</div>{cards(ROW, 20)}</main>",
        "a ticker": "<h1>Latest</h1>"
        + cards('<div><time>9:10</time><p>{summary} <a href="{url}">More</a></p></div>', 12),
        "summaries ahead of links": cards('<div><p>{summary}</p><a href="{url}">{title}</a></div>'),
        "a long name": f"<h1>The latest news from the coast and the islands</h1>{cards(CARD)}",
        "videos": '<meta property="og:type" content="video.other"><h1>Watch</h1>' + cards(ROW, 12),
    }.items()
}
