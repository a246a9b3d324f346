"""The review page, in headless Chromium. Nothing leaves the loopback address: YouTube's player is a stand-in."""

import shutil
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from needs import need
from playwright.sync_api import expect, sync_playwright

import adverb_mining
from adverb_mining.audit.answer_log import read_all_answers, read_answers
from adverb_mining.audit.answers import ANSWERS

expect.set_options(timeout=30_000)
YOUTUBE = {"youtube_id": "-abcdefghij", "start_time": 2, "end_time": 2.5}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    need(chromium, "needs chromium")
    with sync_playwright() as playwright:
        no_other_hosts = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"
        yield playwright.chromium.launch(executable_path=chromium, args=[no_other_hosts, "--no-proxy-server"])


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    need(shutil.which("ffmpeg"), "needs ffmpeg")
    path = tmp_path_factory.mktemp("video") / "six-seconds.mp4"
    source = ["-f", "lavfi", "-i", "testsrc=duration=6:size=64x48:rate=10"]
    subprocess.run(["ffmpeg", "-v", "error", *source, "-pix_fmt", "yuv420p", path], check=True)
    return path


@pytest.fixture
def clips(tmp_path):
    (tmp_path / "clips").mkdir()
    return tmp_path / "clips"


@pytest.fixture
def visit(browser):
    """Start a server and open its page. A script error or a request to an unexpected host fails the test."""
    faults = []

    def stand_in(route):
        if not route.request.url.startswith("https://www.youtube-nocookie.com/embed/"):
            faults.append(route.request.url)
        route.fulfill(content_type="text/html", body="<button>Player</button>")

    with ExitStack() as stack:

        def run(audit, reviewer="ann", **options):
            review = stack.enter_context(adverb_mining.audit_review(audit.folder, reviewer=reviewer, **options))
            page = stack.enter_context(browser.new_context()).new_page()
            page.context.route(lambda url: urlsplit(url).netloc != urlsplit(review.url).netloc, stand_in)
            page.on("pageerror", lambda error: faults.append(error))
            page.goto(review.url)
            settle(page)
            page.review = review
            return page

        yield run
    assert faults == []


def settle(page):
    page.locator("body[aria-busy=false]").wait_for()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def until(page, condition):
    """Poll by hand: the page's security policy forbids the eval that wait_for_function uses."""
    page.evaluate(
        f"""() => new Promise((done, fail) => {{
            setTimeout(() => fail(new Error("never true")), 30000);
            setInterval(() => {{ const video = document.querySelector("video"); if ({condition}) done(); }}, 10);
        }})"""
    )


def given(audit, reviewer="ann"):
    return [read_answers(audit.folder, reviewer).get(item) for item in audit.items]


def test_keys_answer_undo_and_finish(draw, visit):
    audit = draw({"slowly": 5})
    page = visit(audit)
    assert page.locator("#caption mark").all_inner_texts() == ["walks", "slowly"]
    assert page.inner_text("#antonym") == "as opposed to “walk quickly”"
    for place in range(5):
        assert page.inner_text("#position") == f"Row {place + 1} of 5"
        press(page, str(place + 1))
        assert given(audit)[place] == ANSWERS[place]
    expect(page.locator("#finished")).to_be_visible()
    press(page, "1", "u", "Backspace")
    assert given(audit) == [*ANSWERS[:3], None, None]
    press(page, "ArrowLeft")
    assert page.inner_text("#answers [aria-pressed=true] b") == "Wrong adverb"
    page.click("text=It happens, and in this way")
    settle(page)
    assert (given(audit)[2], page.inner_text("#position")) == ("right", "Row 4 of 5")
    press(page, "Control+z")
    assert given(audit)[2] == "wrong adverb"


def test_the_next_row_waits_for_the_disk_and_a_held_key_answers_once(draw, visit):
    audit = draw({"slowly": 5})
    page = visit(audit)
    held = []
    page.route("**/answers", lambda route: held.append(route), times=1)
    page.keyboard.down("1")
    page.keyboard.press("2")
    while not held:
        page.wait_for_timeout(10)
    assert page.inner_text("#position") == "Row 1 of 5"
    held[0].continue_()
    settle(page)
    page.keyboard.down("1")  # still down, so it repeats
    settle(page)
    assert given(audit) == ["right", None, None, None, None]


def test_a_stopped_server_is_reported_and_a_restart_resumes(draw, visit):
    audit = draw({"slowly": 5})
    page = visit(audit)
    press(page, "1", "2")
    page.review.close()
    press(page, "3")
    assert "Not saved" in page.inner_text("#problem")
    assert page.inner_text("#position") == "Row 3 of 5"
    page = visit(audit)
    assert page.inner_text("#position") == "Row 3 of 5"
    press(page, "u")
    assert given(audit) == ["right", None, None, None, None]


def test_reviewers_are_kept_apart_and_a_second_window_overwrites_nothing(draw, visit, answer):
    audit = draw({"slowly": 3})
    answer(audit, "ann", ["unsure"])
    page = visit(audit, None)
    assert page.inner_text("#reviewers") == "Continue as ann (1 answered)"
    page.keyboard.type("Bo 1\n")
    expect(page.locator("#position")).to_have_text("Row 1 of 3")
    press(page, "1")
    answer(audit, "bo 1", ["right", "unavailable"])
    press(page, "2")
    assert "in another window" in page.inner_text("#problem")
    assert page.inner_text("#answers [aria-pressed=true] b") == "Video unavailable"
    assert [list(answers.values()) for answers in read_all_answers(audit.folder).values()] == [
        ["unsure"],
        ["right", "unavailable"],
    ]


def test_the_datasets_text_is_shown_as_text(draw, visit):
    markup = "<img src=x onerror=alert(1)> &amp; </p><b>"
    page = visit(draw({markup: 1}, {"caption": f"He walks {markup}", "clip_id": markup, "youtube_id": markup}))
    assert page.inner_text("#caption") == f"He walks {markup}"
    assert page.inner_text("#adverb") == markup
    assert page.locator("img, iframe").count() == 0
    assert "no local file and no YouTube id" in page.inner_text("#screen")


def test_a_clip_plays_whole(draw, visit, video, clips):
    shutil.copy(video, clips / "clip0.mp4")
    page = visit(draw({"slowly": 1}, YOUTUBE | {"start_time": 100, "end_time": 106}), clips=clips)
    until(page, "video.currentTime > 0.1")
    press(page, "Space", "m")
    assert page.evaluate("(({paused, muted}) => [paused, muted])(document.querySelector('video'))") == [True, False]
    page.click("#seek")
    until(page, "Math.abs(video.currentTime - 3) < 0.2")
    press(page, "r")
    until(page, "!video.paused && video.currentTime < 2.5")


@pytest.mark.parametrize("clip_id", ["clip0", YOUTUBE["youtube_id"]])
def test_a_whole_video_loops_over_the_span(draw, visit, video, clips, clip_id):
    shutil.copy(video, clips / f"{YOUTUBE['youtube_id']}.mp4")
    page = visit(draw({"slowly": 1}, YOUTUBE | {"clip_id": clip_id}), clips=clips)
    until(page, "video.played.length && video.played.end(video.played.length - 1) >= 2.45 && video.currentTime < 2.4")
    assert page.evaluate("(({played}) => played.start(played.length - 1))(document.querySelector('video'))") >= 1.9


def test_youtube_stands_in_for_a_missing_or_broken_file_and_leaves_the_keys(draw, visit, clips):
    audit = draw({"slowly": 2}, YOUTUBE)
    (clips / f"{audit.rows['clip_id'][1]}.mp4").write_text("not a video")
    page = visit(audit, clips=clips)
    for notice in ("", "This browser cannot play the local file. Convert it to H.264 in MP4."):
        page.frame_locator("iframe").get_by_text("Player").click()
        assert page.inner_text("#notice") == notice
        assert "/embed/-abcdefghij?start=2&end=3&" in page.get_attribute("iframe", "src")
        until(page, "document.activeElement === document.body")
        press(page, "1")
    assert given(audit) == ["right", "right"]
