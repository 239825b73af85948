"""Time goes to the paragraphs that were really on the screen."""

import pytest

from tests.tracker.pages import AD, FIXED, document, paragraphs, story

UNREAD = [0] * 6


@pytest.mark.parametrize(
    ("content", "style", "scroller"),
    [
        (f"<div id=app>{story()}</div>", "#app { height: 100vh; overflow: auto }", "app"),
        (
            story(),
            "html { overflow: hidden } body { height: 100vh; overflow: auto }",
            "document.body",
        ),
        (story(), "html, body { height: 100% } body { overflow-x: hidden }", "window"),
    ],
    ids=["div", "body", "window"],
)
def test_any_scroller_gives_the_same_figures(reader, visit, finish, content, style, scroller):
    visit(content, head=f"<style>{style}</style>")
    reader.read((0, 3), (300, 3), (600, 1), (300, 4), scroller=scroller)
    view = finish()
    assert (view.regions, view.read_share, view.ratio, view.changes) == ([3, 11, 0], 0.2, 0.333, 1)
    assert view.paragraphs[0] == 7.7


def test_the_last_paragraph_is_the_end_above_a_tall_footer(reader, visit, finish):
    visit(story(markup=False) + '<footer style="height: 9000px">About us</footer>')
    reader.read((2600, 2))
    assert finish().ratio == 1


def test_an_article_shorter_than_the_screen_still_needs_time(reader, visit, finish):
    visit(story(count=1))
    reader.wait(4)
    view = finish()
    assert (view.ratio, view.level) == (1, "bounce")


@pytest.mark.parametrize(
    ("anchor", "expected"), [("auto", [6, 6, 10, 10]), ("none", [6, 9.3, 10, 6.7])]
)
def test_an_ad_above_the_reader_is_no_scroll(reader, visit, finish, anchor, expected):
    visit(head=f"<style>* {{ overflow-anchor: {anchor} }}</style>")
    reader.read((200, 6), (800, 6))
    reader.run(f"harbour0.after({AD})")
    reader.wait(4)
    view = finish()
    assert view.paragraphs == expected + UNREAD
    assert (view.changes, view.intervals) == (0, 2)


def test_a_layout_shift_is_no_input(reader, visit, finish):
    visit()
    reader.read((800, 30))
    reader.run(f"harbour0.after({AD})")
    reader.wait(50)
    assert finish().dwell == 60


def test_a_font_that_changes_every_height_keeps_the_times(reader, visit, finish):
    visit()
    reader.read((200, 6))
    reader.run("for (const p of document.querySelectorAll('p')) p.style.height = '200px'")
    reader.read((600, 4))
    assert finish().paragraphs[:6] == [6, 6, 4, 4, 4, 0]


@pytest.mark.parametrize(
    "fold",
    [
        ".folded p + p + p { display: none }",
        ".folded .text { max-height: 600px; overflow: hidden }",
    ],
)
def test_read_more_unfolds_the_text(reader, news, visit, finish, fold):
    visit(f"<div id=page class=folded>{story()}</div>", head=f"<style>{fold}</style>")
    reader.read((200, 6), (500, 16))
    assert len(news.first_view()["paragraphs"]) == 3 * 2
    reader.run("page.className = ''")
    reader.wait(4)
    view = finish()
    assert view.paragraphs == [6, 26, 4, 0, *UNREAD]
    assert view.ratio == 0.3


@pytest.mark.parametrize("markup", [True, False])
def test_a_body_that_arrives_late_earns_time_from_then(reader, visit, finish, markup):
    visit(story(markup=markup, text=""))
    reader.wait(3)
    reader.run(f"document.querySelector('.text').innerHTML = `{paragraphs(range(10))}`")
    reader.wait(6)
    view = finish()
    assert (view.beacon["kind"], view.dwell) == ("article", 9)
    assert view.paragraphs == [6, 2, 0, 0, *UNREAD]


def test_a_new_post_on_top_leaves_the_others_their_time(reader, visit, finish):
    visit()
    reader.read((200, 6))
    reader.run(f"harbour0.insertAdjacentHTML('beforebegin', `{paragraphs([99])}`)")
    reader.await_extra("edits")
    reader.read((200, 4))
    assert finish().paragraphs[:4] == [4, 10, 6, 0]


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("style.display = 'none'", [10, 6, 4]),
        ("remove()", [10, 6, 4]),
        ("style.visibility = 'hidden'", [10, 6, 0]),
        ("style.opacity = 0", [10, 6, 0]),
    ],
)
def test_a_hidden_paragraph_earns_no_more(reader, visit, finish, action, expected):
    visit()
    reader.read((200, 6))
    reader.run(f"harbour1.{action}")
    if action == "remove()":
        reader.await_extra("edits")
    reader.wait(4)
    assert finish().paragraphs == [*expected, 0, *UNREAD]


@pytest.mark.parametrize("cut", ["style.display = 'none'", "remove()"])
def test_a_paywall_leaves_only_its_stub_in_the_beacon(reader, visit, finish, cut):
    visit()
    reader.wait(1)
    reader.run(f"for (const p of document.querySelectorAll('p + p + p')) p.{cut}")
    reader.wait(6)
    assert finish().paragraphs == [7, 2.3]


def test_text_under_fixed_bars_earns_none(reader, visit, finish):
    bars = (
        f'<nav style="{FIXED}; top: 0; height: 100px"></nav>'
        f'<nav style="{FIXED}; top: 100px; height: 50px"></nav>'
        f'<div style="{FIXED}; bottom: 0; height: 75px"></div>'
    )
    visit(bars + story())
    reader.read((200, 8))
    assert finish().paragraphs[:3] == [4, 6, 0]


@pytest.mark.parametrize(
    "dialog",
    [
        f'<div id=ask style="{FIXED}; top: 0; bottom: 0">We value your privacy</div>',
        f'<div id=ask style="{FIXED}; top: 100px; bottom: 100px">We value your privacy</div>',
        "<dialog id=ask>We value your privacy</dialog><script>ask.showModal()</script>",
        "<div id=ask></div><script>ask.attachShadow({mode: 'open'}).innerHTML = "
        f"'<div style=\"{FIXED}; top: 0; bottom: 0\"></div>'</script>",
    ],
    ids=["backdrop", "box", "modal", "shadow root"],
)
def test_time_behind_a_consent_dialog_is_no_reading(reader, visit, finish, dialog):
    visit(story() + dialog)
    reader.wait(20)
    reader.run("ask.remove()")
    reader.wait(6)
    view = finish()
    assert (view.dwell, view.paragraphs[0]) == (6, 6)


def test_zoom_and_fractional_offsets(reader, visit, finish):
    visit(head="<style>body { zoom: 1.5; padding-top: 0.4px }</style>")
    reader.read((750.6, 6))
    assert finish().paragraphs[:4] == [0, 6, 2, 0]


def test_overscroll_is_no_move(reader, visit, finish):
    visit()
    reader.wait(3)
    reader.run("""
        document.documentElement.style.translate = "0 80px";
        Object.defineProperty(window, "scrollY", {value: -80});
        Object.defineProperty(visualViewport, "pageTop", {value: -80})""")
    reader.wait(3)
    assert finish().beacon["stops"][:-1] == [0, 600, 6000]


def test_pictures_and_videos_are_placed_and_icons_are_not(visit, finish):
    media = "".join(
        f'<{tag} style="display: block; height: {height}px"></{tag}>'
        for tag, height in [("img", 120), ("img", 16), ("video", 200)]
    )
    visit(story(text=paragraphs([0]) + media))
    beacon = finish().beacon
    assert (beacon["media"], beacon["body"]) == ([0, 500, 120, 1, 636, 200], [200, 636])


def test_a_language_that_an_app_sets_late_is_no_translation(reader, visit, finish):
    visit()
    reader.run(f"""document.documentElement.lang = "en-GB";
        harbour0.insertAdjacentHTML("beforebegin", `{paragraphs([99])}`)""")
    reader.await_extra("edits")
    assert not finish().beacon["translated"]


@pytest.mark.parametrize("mark", ["className = 'translated-ltr'", "lang = 'de'"])
def test_a_translation_keeps_the_hashes_and_the_times(reader, news, visit, finish, mark):
    visit()
    reader.read((200, 6))
    hashes = news.first_view()["hashes"]
    reader.run(f"document.documentElement.{mark}")
    reader.run("""
        for (const p of document.querySelectorAll("p")) {
          p.innerHTML = `<font>Der Rat will die alte Mauer ausbessern: ${p.id}</font>`;
        }""")
    reader.await_extra("edits")
    reader.wait(4)
    view = finish()
    assert (view.beacon["translated"], view.beacon["hashes"]) == (1, hashes)
    assert view.paragraphs[:3] == [10, 10, 0]


def test_bars_and_dialogs_cover_a_text_that_has_no_container(reader, visit, finish):
    bar = f'<div style="{FIXED}; top: 0; height: 150px"></div>'
    dialog = f'<div id=ask style="{FIXED}; top: 0; bottom: 0"></div>'
    text = f"<header><h1>The harbour report</h1></header>{paragraphs(range(10))}"
    visit(bar + text + dialog, head="<style>p { height: 300px }</style>")
    reader.wait(20)
    reader.run("ask.remove()")
    reader.read((200, 8))
    assert finish().paragraphs[:3] == [4, 8, 0]


def test_a_view_that_never_gets_past_a_dialog_still_tells_its_text(reader, visit, finish):
    visit(story() + f'<div style="{FIXED}; top: 0; bottom: 0"></div>')
    reader.wait(20)
    view = finish()
    assert (view.dwell, view.paragraphs) == (0, [0] * 10)


@pytest.mark.parametrize(
    "box",
    [
        '<div role="dialog" style="height: 600px"></div>',
        '<div style="position: sticky; top: 0; height: 600px"></div>',
        '<h2 style="position: sticky; top: 0; margin-top: 280px; height: 50px">Part one</h2>',
    ],
    ids=["a dialog in the flow", "a graphic that sticks", "a heading that will stick"],
)
def test_what_is_part_of_the_text_covers_nothing(reader, visit, finish, box):
    visit(story(text=box + paragraphs(range(10))))
    reader.read((200, 8))
    assert finish().dwell == 8


def test_a_page_without_a_doctype_may_scroll_in_a_div(reader, news, finish):
    style = "<style>html, body { height: 100%; overflow: hidden }</style>"
    page = document(
        f'<div id=app style="height: 600px; overflow: auto">{story()}</div>', head=style
    )
    reader.open(news.add("/a", page.removeprefix("<!doctype html>")))
    reader.read((800, 6), scroller="app")
    assert finish().paragraphs[:5] == [0, 0, 6, 6, 0]


@pytest.mark.parametrize(
    "cover",
    [
        f'<div id=cover class=paywall style="{FIXED}; top: 0; bottom: 0">Subscribe</div>',
        f'<div id=cover role=dialog style="{FIXED}; top: 0; bottom: 0">Agree?</div>',
        '<div id=cover class=consent style="position: absolute; inset: 0">Agree?</div>',
    ],
    ids=["paywall", "dialog", "absolute"],
)
def test_a_dialog_may_lie_inside_the_text(reader, visit, finish, cover):
    visit(story(text=paragraphs(range(10)) + cover))
    reader.wait(20)
    reader.run("cover.hidden = true")
    reader.wait(5)
    assert finish().dwell == 5


def test_bars_may_float_clear_of_the_edges(reader, visit, finish):
    bars = (
        f'<nav style="{FIXED}; {edge}: 10px; height: 140px"></nav>' for edge in ("top", "bottom")
    )
    visit(story() + "".join(bars))
    reader.read((200, 8))
    assert finish().paragraphs[:3] == [4, 4, 0]


def test_a_body_without_a_box_is_not_behind_a_side_menu(reader, visit, finish):
    menu = '<nav style="position: fixed; top: 0; bottom: 0; width: 100px"></nav>'
    visit(menu + story(), head="<style>.text { display: contents }</style>")
    reader.read((200, 8))
    assert finish().paragraphs[:3] == [8, 8, 0]


def test_paragraphs_that_read_alike_keep_their_own_times(reader, visit, finish):
    visit(story(text="<p>And so say all of us.</p>" * 10))
    reader.read((200, 6))
    reader.run("document.querySelector('p + p').remove()")
    reader.await_extra("edits")
    reader.wait(4)
    assert finish().paragraphs == [10, 6, 4, 0, *UNREAD]
