"""From the script tag to REST: Chromium, tracker, collector, PostgreSQL and worker."""

import json
import random
import re
from pathlib import Path

import pytest

from tests.beacons import BROWSER
from tests.end_to_end.figures import engagement
from tests.tracker.examples import EXAMPLES
from tests.tracker.pages import document, paragraph_text, story, tag
from tests.tracker.site import ELSEWHERE


@pytest.fixture
def publish(service, news, request):
    """Serves a page with the snippet, at a URL of the test's own."""
    path = f"/{request.node.name.replace('[', '/').rstrip(']').replace(' ', '-')}"
    script = tag(origin=service.origin)
    return lambda content, head="": news.add(path, document(content, head=head, script=script))


@pytest.mark.parametrize("markup", [True, False])
@pytest.mark.parametrize("example", EXAMPLES)
def test_worked_examples(service, publish, reader, example, markup):
    url = publish(story(markup=markup))
    reader.open(url)
    example.perform(reader)
    reader.leave()

    figures = engagement(service, url)
    assert figures["views"] == figures["levels"][example.level]["views"] == 1
    assert figures["dwell_seconds"]["mean"] == example.dwell
    assert figures["read_share"]["mean"] == pytest.approx(example.read_share, abs=0.001)
    assert figures["reading_ratio"]["mean"] == pytest.approx(example.ratio, abs=0.001)
    regions = figures["region_seconds"]
    assert [regions[name] for name in ("header", "body", "comments")] == example.regions
    if example is EXAMPLES[-1]:
        assert figures["paragraphs"][0]["seconds"] == pytest.approx(7.67, abs=0.01)


@pytest.mark.parametrize("way", ["blank page", "link", "closing", "hiding"])
def test_any_way_of_leaving_ends_the_view(service, publish, new_reader, news, way):
    url = publish(story() + f'<a href="{news.other_origin}{ELSEWHERE}">Away</a>')
    reader = new_reader()
    reader.open(url)
    reader.wait(4)
    {
        "blank page": lambda: reader.page.goto("about:blank"),
        "link": lambda: reader.page.evaluate("document.links[0].click()"),
        "closing": reader.close_tab,
        "hiding": reader.hide,
    }[way]()
    assert engagement(service, url)["dwell_seconds"]["mean"] == 4


def test_a_stub_that_the_site_does_not_declare_is_paywalled(service, publish, reader):
    for count in (10, 2):
        url = publish(story(count=count))
        reader.open(url)
        reader.read((200, 12))
        reader.leave()
        engagement(service, url)

    figures = engagement(service, url, until=lambda figures: figures["paywalled_views"])
    assert (figures["views"], figures["levels"]["deep"]["views"]) == (1, 0)
    assert len(figures["paragraphs"]) == 10


def test_captured_beacons_replayed_under_another_id_are_a_new_view(service, publish, reader):
    url = publish(story())
    with reader.page.expect_request(lambda request: '"end"' in (request.post_data or "")) as last:
        reader.open(url)
        EXAMPLES[2].perform(reader)
        reader.hide()
    beacon = json.loads(last.value.post_data)
    for view in (beacon["view"], "f" * 32, "f" * 32):
        body = json.dumps(beacon | {"view": view})
        headers = {"Content-Type": "text/plain", "User-Agent": BROWSER}
        assert service.post("/collect", content=body, headers=headers).status_code == 204

    figures = engagement(service, url, until=lambda figures: figures["views"] > 1)
    assert (figures["levels"]["deep"]["views"], figures["dwell_seconds"]["mean"]) == (2, 20)


def test_the_beacon_of_the_docs_gives_the_figures_that_they_say(service, news):
    page = (Path(__file__).parents[2] / "docs" / "beacon.md").read_text()
    body = re.search(r"```json(.*?)```", page, re.S)[1]
    body = body.replace("https://news.example", news.origin).replace("news.example", "localhost")
    assert (
        service.post("/collect", content=body, headers={"User-Agent": BROWSER}).status_code == 204
    )
    seconds = engagement(service, json.loads(body)["url"])["paragraphs"][1]["seconds"]
    assert f"earned {seconds:.1f} s" in page


@pytest.mark.parametrize("number", range(20))
def test_real_scroll_traces(service, publish, reader, real_data, number):
    lines = (real_data / "scroll_traces.jsonl").read_text().splitlines()
    trace = json.loads(random.Random(0).sample(lines, 20)[number])
    height = trace["viewport_height"]
    text = "".join(
        f'<p style="position: absolute; top: {top}px; height: {size}px">{paragraph_text(index)}</p>'
        for index, (top, size) in enumerate(trace["paragraphs"])
    )
    page_height = max(y for y, _ in trace["stops"]) + height
    url = publish(f'<div data-rg-body style="height: {page_height}px">{text}</div>')

    reader.page.set_viewport_size({"width": 800, "height": height})
    reader.open(url)
    reader.read(*((y, ms / 1000) for y, ms in trace["stops"]))
    reader.leave()

    total = sum(ms for _, ms in trace["stops"]) / 1000
    seconds = [paragraph["seconds"] for paragraph in engagement(service, url)["paragraphs"]]
    assert seconds == pytest.approx(trace["paragraph_seconds"], abs=0.02 * total)
