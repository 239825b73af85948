"""Article pages with a known layout: header 0–200, paragraphs of 300 px, comments of 1,000 px."""

STYLE = """<style>
body, h1, h2, p { margin: 0 }
header { height: 200px }
.text p { height: 300px; overflow: hidden }
#comments { height: 1000px }
</style>"""
FIXED = "position: fixed; left: 0; right: 0; background: white"
AD = "Object.assign(document.createElement('div'), {style: 'height: 250px'})"


def tag(attributes="", origin=""):
    return f'<script defer src="{origin}/rg.js" data-site="localhost" {attributes}></script>'


def paragraph_text(index, story="harbour"):
    return (
        f"Part {index} of the {story} report says that the council met on Tuesday, heard the "
        "residents, and agreed to repair the old wall before the winter storms return. The work, "
        "which was put off twice, should take four months and keep the quay closed until spring."
    )


def paragraphs(indexes, story="harbour"):
    return "".join(f'<p id="{story}{i}">{paragraph_text(i, story)}</p>' for i in indexes)


def story(name="harbour", *, count=10, markup=True, own_id=None, text=None):
    """An <article>; `text` replaces its paragraphs."""
    header, body, comments = (
        f"data-rg-{part}" if markup else "" for part in ("header", "body", "comments")
    )
    container = f'data-rg-article="{own_id}"' if own_id else ""
    return f"""<article {container}>
<header {header}><h1>The {name} report</h1></header>
<div class="text" {body}>{paragraphs(range(count), name) if text is None else text}</div>
<section id="comments" {comments}><h2>Comments</h2><button>Reply</button></section>
</article>"""


def document(content=None, *, head="", script=None):
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>The harbour report</title>
{STYLE}{head}{tag() if script is None else script}</head>
<body>{story() if content is None else content}</body></html>"""
