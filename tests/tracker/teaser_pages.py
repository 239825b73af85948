"""List pages in the shapes that news sites give their teasers."""

SUMMARY = (
    "Residents of the harbour district were told on Tuesday that the quay will stay closed until "
    "spring, and that the ferry will leave from the north pier."
)
MENU = '<nav><a href="/">Home</a> <a href="/politics">Politics, elections and the law</a></nav>'
FOOTER = (
    f'<footer><p>{SUMMARY}</p><p>{SUMMARY}</p><a href="/about">All about this paper</a></footer>'
)

SHAPES = {
    "article": '<article class="item"><h2><a href="{url}">{title}</a></h2><p>{summary}</p>'
    '<a href="/author/ann">Ann Featherstone-Halloway</a></article>',
    "h1": '<article class="item"><h1><a href="{url}">{title}</a></h1><p>{summary}</p>'
    "<p>{summary}</p></article>",
    "wrapping link": '<a class="item" href="{url}"><h3>{title}</h3><p>{summary}</p></a>',
    "divs": '<div class="item"><a href="{url}"><img alt=""></a><div><a href="{url}">{title}</a>'
    "</div><div>{summary}</div></div>",
    "read more": '<article class="item"><h2>{title}</h2><p>{summary}</p>'
    '<a href="{url}">Read more</a></article>',
    "laid over": '<div class="item"><h3>{title}</h3><p>{summary}</p><a href="{url}"></a></div>',
    "list": '<li class="item"><a href="{url}">{title}</a></li>',
}
STYLE = "<style>.item { display: block; height: 200px; overflow: hidden } nav { height: 0 }</style>"


def teasers(numbers, shape=SHAPES["article"]):
    """Teasers of 200 px that lead to /story/NUMBER."""
    return "".join(
        shape.format(url=f"/story/{n}", title=f"Council votes on harbour plan {n}", summary=SUMMARY)
        for n in numbers
    )


def front_page(items):
    return f"{STYLE}{MENU}<main>{items}</main>{FOOTER}"
