import pytest
from playwright.sync_api import expect

from tests.tracker import pages
from tests.tracker.extras import STRICT_POLICY, open_with_extra
from tests.tracker.site import wait_until

READING = (0, 6), (1200, 6), (2400, 6)


def open_article(reader, news, attributes=""):
    html = pages.document(script=pages.tag(f"data-survey='1' {attributes}"))
    open_with_extra(reader, news.add("/a", html), "survey")
    return reader.page.locator("readgauge-survey section")


def answers(reader, news):
    reader.hide()
    return news.ended()[0].get("answers")


@pytest.mark.parametrize("attributes", ["", "data-survey='0'"])
def test_off_unless_asked_for(reader, news, attributes):
    reader.open(news.add("/a", pages.document(script=pages.tag(attributes))))
    reader.read(*READING)
    assert answers(reader, news) is None
    assert "/rg-survey.js" not in news.requests


@pytest.mark.parametrize("stops", [[(0, 40)], [(0, 2), (2600, 5)]], ids=["top only", "too quick"])
def test_not_shown_without_real_reading(reader, news, stops):
    survey = open_article(reader, news)
    reader.read(*stops)
    assert survey.count() == 0


def test_each_answer_is_sent_at_once(reader, news):
    survey = open_article(reader, news)
    reader.read(*READING)
    survey.get_by_role("button", name="4").dblclick()
    wait_until(lambda: news.first_view().get("answers") == {"after_read": 4})
    survey.get_by_role("button", name="5 Excellent").click()
    survey.get_by_role("button", name="2").click()
    expect(survey).to_contain_text("Thank you")
    reader.wait(5)
    assert survey.count() == 0
    assert answers(reader, news) == {
        "after_read": 4,
        "perceived_quality": 5,
        "title_consistency": 2,
    }


def test_by_keyboard_with_the_focus_neither_taken_nor_lost(reader, news):
    survey = open_article(reader, news)
    reader.run("document.querySelector('button').focus({preventScroll: true})")
    reader.read(*READING)
    reply = reader.page.get_by_role("button", name="Reply")
    expect(survey.get_by_role("group", name="How much did you like")).to_be_visible()
    expect(reply).to_be_focused()
    for key in "Tab", "Tab", "Enter", "Tab", "Space", "Escape":
        reader.page.keyboard.press(key)
    expect(reply).to_be_focused()
    assert survey.count() == 0
    assert answers(reader, news) == {"after_read": 2, "perceived_quality": 3}


def test_dismissed_for_good_with_nothing_stored(reader, news):
    survey = open_article(reader, news)
    reader.read(*READING)
    survey.get_by_role("button", name="Close").click()
    reader.read(*READING)
    assert survey.count() == 0
    assert answers(reader, news) is None
    assert reader.context.storage_state() == {"cookies": [], "origins": []}


def test_goes_with_its_article(reader, news):
    survey = open_article(reader, news)
    reader.read(*READING)
    assert survey.count() == 1
    reader.run(
        "history.pushState(0, '', '/b');"
        f"document.querySelector('article').outerHTML = `{pages.story('ferry')}`"
    )
    reader.read((0, 5))
    assert survey.count() == 0


def test_reworded_texts_stay_text(reader, news):
    wording = "data-survey-after-read='<b>Gefallen?</b>|Gar nicht|Sehr' data-survey-close='Zu'"
    survey = open_article(reader, news, wording)
    reader.read(*READING)
    expect(survey).to_contain_text("<b>Gefallen?</b>")
    for name in "5 Sehr", "Zu":
        expect(survey.get_by_role("button", name=name)).to_be_visible()


def test_no_violation_of_a_strict_policy_and_no_layout_shift(reader, news):
    html = f"<!doctype html>{pages.tag('data-survey=1')}<body>{pages.story(count=3)}"
    open_with_extra(reader, news.add("/a", html, headers=STRICT_POLICY), "survey")
    reader.wait(20)
    reader.run("await realFrame()")
    expect(reader.page.locator("readgauge-survey section")).to_have_css("position", "fixed")
    assert reader.page.evaluate("harm") == []


@pytest.mark.parametrize("sign", ["pointer", "scroll"])
def test_a_reader_who_gives_up_is_asked_too(reader, news, sign):
    survey = open_article(reader, news)
    reader.read((0, 6), (700, 6))
    assert survey.count() == 0
    if sign == "pointer":
        reader.move_pointer()
        reader.page.mouse.move(300, -5)
    else:
        reader.read((0, 2))
    expect(survey).to_be_visible()
