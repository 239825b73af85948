"""When time counts: sight, focus, input and sleep."""

import io
import wave

import pytest

from tests.tracker.examples import EXAMPLES
from tests.tracker.measured import measured
from tests.tracker.pages import paragraphs, story
from tests.tracker.site import wait_until

PHONE = {"viewport": {"width": 390, "height": 600}, "is_mobile": True, "has_touch": True}


@pytest.mark.parametrize("markup", [True, False])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.level)
def test_worked_examples(reader, visit, finish, example, markup):
    visit(story(markup=markup))
    example.perform(reader)
    view = finish()
    found = view.dwell, view.read_share, view.ratio, view.regions, view.changes, view.level
    assert found == example[1:]


def test_a_long_stop_counts_in_full_while_the_pointer_moves(reader, visit, finish):
    visit()
    reader.read((0, 1), (200, 572.287))
    view = finish()
    assert (view.dwell, view.intervals) == (573.287, 2)
    assert view.engaged == pytest.approx(1 + 19 * 5 + 2.287)


@pytest.mark.parametrize(
    ("name", "unseen", "seen"),
    [("hidden", "true", "false"), ("prerendering", "true", "false")],
)
def test_a_view_starts_when_it_is_first_seen(reader, news, visit, finish, name, unseen, seen):
    state = f"Object.defineProperty(document, '{name}', {{get: () => window.state ?? {unseen}}})"
    visit(head=f"<script>{state}</script>")
    reader.wait(20)
    reader.page.clock.fast_forward("29:00")
    assert news.attempts == []
    reader.run(f"window.state = {seen}; document.dispatchEvent(new Event('visibilitychange'))")
    wait_until(lambda: news.beacons)
    reader.wait(8)
    assert finish().dwell == 8


def test_time_and_heartbeats_stop_over_lunch_and_resume_with_input(reader, news, visit, finish):
    visit()
    reader.wait(200)
    wait_until(lambda: len(news.beacons) == 6)
    reader.page.keyboard.press("Shift")
    reader.wait(7)
    wait_until(lambda: len(news.beacons) == 7)
    view = finish()
    assert view.dwell == 67
    assert measured(view.beacon, idle_seconds=120).dwell == 127


def test_sleep_and_jumps_of_the_clock_add_nothing(reader, visit, finish):
    visit()
    reader.wait(4)
    reader.page.clock.fast_forward("02:00:00")
    reader.wait(3)
    for moment in (1_700_000_000, 1_900_000_000):
        reader.page.clock.set_system_time(moment)
        reader.wait(2)
    assert finish().dwell == 11


def test_a_hidden_view_ends_and_resumes(reader, news, visit, finish):
    visit()
    reader.wait(4.5)
    reader.hide()
    assert measured(news.ended()[0]).dwell == 4.5
    reader.wait(30)
    reader.show()
    wait_until(lambda: not news.views()[0].get("end"))
    reader.wait(3)
    assert finish().dwell == 7.5


def test_another_window_pauses_time_until_the_next_input(reader, visit, finish):
    visit()
    reader.wait(4)
    reader.run("dispatchEvent(new Event('blur'))")
    reader.wait(20)
    reader.move_pointer()
    reader.wait(3)
    assert finish().dwell == 7


def test_a_click_into_cross_origin_comments_counts_and_time_runs_on(reader, news, visit, finish):
    news.add("/thread", "<textarea></textarea>")
    frame = f'<iframe src="{news.other_origin}/thread" width=700 height=900></iframe>'
    visit(story().replace("<button>Reply</button>", frame))
    reader.read((3200, 3))
    reader.page.mouse.click(300, 300)
    wait_until(lambda: reader.page.evaluate("document.activeElement.matches('iframe')"))
    reader.wait(9)
    reader.run("document.hasFocus = () => false")
    reader.wait(20)
    view = finish()
    assert (view.beacon["interactions"], view.dwell) == (1, 12)


def test_one_entry_into_the_comments_iframe_counts_once(reader, news, visit, finish):
    news.add("/thread", "<textarea></textarea>")
    visit(story().replace("<button>Reply</button>", '<iframe src="/thread"></iframe>'))
    reader.await_extra("media")
    reader.run("const frame = document.querySelector('iframe'); frame.focus(); frame.click()")
    for has_focus in ("true", "false", "true"):  # To another window, and back.
        reader.run(f"document.hasFocus = () => {has_focus}")
        reader.wait(3)
    assert finish().beacon["interactions"] == 1


def test_comments_may_get_their_iframe_late(reader, news, visit, finish):
    news.add("/thread", "<textarea></textarea>")
    visit(story(markup=False).partition("<section")[0] + '<img><div class="comments"></div>')
    frame = f'<iframe src="{news.other_origin}/thread" width=700 height=900></iframe>'
    reader.run(f"document.querySelector('.comments').innerHTML = `{frame}`")
    reader.read((3300, 3))
    reader.page.mouse.click(300, 300)
    wait_until(lambda: reader.page.evaluate("document.activeElement.matches('iframe')"))
    reader.wait(2)
    assert finish().beacon["interactions"] == 1


def test_playing_media_counts_as_input(reader, news, visit, finish):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 80_000)
    news.add("/sound.wav", sound.getvalue(), "audio/wav")
    visit(story(text=paragraphs(range(10)) + '<audio src="/sound.wav" loop></audio>'))
    reader.page.mouse.click(5, 5)
    reader.run("await document.querySelector('audio').play()")
    reader.wait(90)
    reader.run("document.querySelector('audio').pause()")
    reader.wait(90)
    assert finish().dwell == pytest.approx(150, abs=1)


def test_a_position_passed_in_under_100_ms_is_no_stop(reader, visit, finish):
    visit()
    reader.read((0, 6), *((y, 0.06) for y in range(300, 3300, 300)), (3300, 6))
    view = finish()
    assert (view.ratio, view.intervals, view.dwell) == (0.133, 2, 12.6)
    assert len(view.beacon["stops"]) <= 4 * 5


class TestOnAPhone:
    @pytest.fixture
    def reader(self, new_reader):
        return new_reader(**PHONE)

    def test_reading_and_a_tap_on_the_comments(self, reader, visit, finish):
        visit(story(markup=False))
        reader.read(*EXAMPLES[3].stops)
        reader.page.touchscreen.tap(200, 300)
        view = finish()
        assert (view.dwell, view.read_share, view.level) == (21, 0.533, "complete")

    def test_a_touch_ends_idleness(self, reader, visit, finish):
        visit()
        reader.wait(80)
        reader.page.touchscreen.tap(200, 300)
        reader.wait(5)
        assert finish().dwell == 65

    def test_rotation_keeps_the_times_and_is_no_scroll(self, reader, visit, finish):
        visit(head="<style>@media (min-width: 500px) { .text p { height: 150px } }</style>")
        reader.read((200, 6), (800, 6))
        reader.page.set_viewport_size({"width": 600, "height": 300})
        wait_until(lambda: reader.page.evaluate("innerHeight == 300"))
        reader.read((500, 4))
        view = finish()
        assert (view.paragraphs[:5], view.changes) == ([6, 6, 10, 10, 0], 0)

    def test_pinch_zoom_gives_time_to_what_is_shown(self, reader, visit, finish):
        visit()
        reader.run("scrollTo(0, 500)")
        session = reader.context.new_cdp_session(reader.page)
        session.send("Emulation.setPageScaleFactor", {"pageScaleFactor": 2})
        wait_until(lambda: reader.page.evaluate("visualViewport.scale == 2"))
        reader.wait(6)
        assert finish().paragraphs[:3] == [0, 6, 0]
