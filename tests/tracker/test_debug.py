import pytest
from playwright.sync_api import expect

from tests.tracker import pages
from tests.tracker.extras import STRICT_POLICY, open_with_extra


def open_overlay(reader, news, html, headers=None):
    open_with_extra(reader, news.add("/a", html, headers=headers) + "?rg-debug", "debug")
    reader.wait(1)
    return reader.page.locator("readgauge-debug section")


def test_outlines_follow_what_was_detected(reader, news):
    panel = open_overlay(reader, news, pages.document(pages.story(markup=False)))
    expect(panel).to_contain_text("Body: detected, 10 paragraphs")
    reader.read((600, 1))
    frame = reader.page.get_by_text("¶ 3", exact=True).locator("..")
    assert frame.bounding_box() == reader.page.locator("#harbour2").bounding_box()
    panel.get_by_role("button", name="Close").click()
    assert reader.page.locator("readgauge-debug").count() == 0


@pytest.mark.parametrize(
    ("status", "reason", "fate"),
    [
        (204, None, "stored"),
        (202, None, "left out as a bot"),
        (403, "<b>unknown</b> host", "refused (403: <b>unknown</b> host)"),
        (503, "no database", "to be resent (503: no database)"),
    ],
)
def test_each_beacon_shows_its_fate(reader, news, status, reason, fate):
    news.status, news.reply_headers = status, {"Readgauge-Refused": reason} if reason else {}
    panel = open_overlay(reader, news, pages.document())
    reader.wait(16)
    expect(panel).to_contain_text(fate)


def test_faults_of_the_install_are_named(reader, news):
    tag = pages.tag("data-body='>>[' data-comments='.thread' data-wait-for-consent")
    panel = open_overlay(reader, news, pages.document(script=tag))
    expect(panel).to_contain_text("data-body is no valid selector")
    expect(panel).to_contain_text("data-comments matches nothing")
    expect(panel).to_contain_text("consent is awaited")


def test_no_violation_of_a_strict_policy_and_no_layout_shift(reader, news):
    html = f"<!doctype html>{pages.tag()}<body>{pages.story()}"
    expect(open_overlay(reader, news, html, STRICT_POLICY)).to_have_css("position", "fixed")
    assert reader.page.evaluate("harm") == []
