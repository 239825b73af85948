"""The examples of docs/snippet.md work as they stand."""

import re
from pathlib import Path

import pytest

from tests.tracker.pages import document, story
from tests.tracker.site import STATIC, wait_until

PAGE = (Path(__file__).parents[2] / "docs" / "snippet.md").read_text()
EXAMPLES = re.findall(r"```(?:html|php)\n(.*?)```", PAGE, re.S)
[BUTTON] = [example for example in EXAMPLES if "<button" in example]
INSTALLS = [
    re.search(r"<script.*</script>", example, re.S)[0] for example in EXAMPLES if example != BUTTON
]


@pytest.mark.parametrize("install", INSTALLS, ids=range(len(INSTALLS)))
def test_each_install_measures_a_view(reader, news, visit, finish, install):
    news.add("/cache/rg.js", (STATIC / "rg.js").read_bytes(), "text/javascript")
    visit(script=install.replace("https://stats.example", news.origin))
    if "wait-for-consent" in install:
        reader.wait(3)
        reader.run("onStatisticsConsent(true)")
    wait_until(lambda: news.beacons)
    reader.wait(4)
    view = finish()
    assert (view.beacon["site"], view.dwell) == ("news.example", 4)


def test_the_button_opts_out(reader, news):
    reader.open(news.add("/a", document(story() + BUTTON)))
    reader.page.get_by_text("Do not count").click(force=True)
    assert reader.page.evaluate("Object.keys(localStorage)") == ["readgauge-opt-out"]
