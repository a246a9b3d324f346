"""The review page, in each browser. Nothing leaves the loopback address: YouTube's player is a stand-in."""

import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import youtube_stand_in as player
from loopback import serve
from needs import need
from PIL import Image
from playwright.sync_api import expect

import adverb_mining
from adverb_mining.audit import web_app
from adverb_mining.audit.answer_log import read_all_answers, read_answers
from adverb_mining.audit.answers import ANSWERS, Answer
from adverb_mining.audit.audit_folder import read_audit
from adverb_mining.corpora import youtube

expect.set_options(timeout=30_000)
YOUTUBE = {"youtube_id": player.PLAYS, "start_time": 2, "end_time": 2.5}
HEARTBEAT_MS = 2000


@pytest.fixture(scope="session")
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
def start(monkeypatch):
    """Start a review's server, whose page embeds the stand-in for YouTube's player."""
    with ExitStack() as stack:
        monkeypatch.setattr(youtube, "EMBED_HOST", stack.enter_context(serve(player.respond)))

        def run(audit, reviewer="ann", **options):
            return stack.enter_context(adverb_mining.audit_review(audit.folder, reviewer=reviewer, **options))

        yield run


@pytest.fixture
def visit(page, start):
    """Start a server, open its page, and return the server. The page's clock runs, and a test can put it forward."""
    page.clock.install(time=0)

    def run(audit, reviewer="ann", **options):
        review = start(audit, reviewer, **options)
        page.goto(review.url)
        settle(page)
        return review

    return run


@pytest.fixture
def server(monkeypatch):
    """Suspend the server by clearing `running`, or have it close the connection where it would confirm an answer."""
    server = SimpleNamespace(running=threading.Event(), loses_replies=False)
    respond = web_app.ReviewApp._respond

    def respond_with_faults(app, request):
        server.running.wait()
        response = respond(app, request)
        if server.loses_replies and request.method == "POST":
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return response

    monkeypatch.setattr(web_app.ReviewApp, "_respond", respond_with_faults)
    server.running.set()
    yield server
    server.running.set()


def settle(page):
    page.locator("body[aria-busy=false]").wait_for(state="attached")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def hold(page, key):
    for _ in range(3):
        page.keyboard.down(key)
        settle(page)
    page.keyboard.up(key)


def until(page, condition):
    """Poll by hand: the page's security policy forbids the eval that wait_for_function uses."""
    page.evaluate(
        f"""() => new Promise((done, fail) => {{
            setTimeout(() => fail(new Error("never true")), 30000);
            setInterval(() => {{ const video = document.querySelector("video"); if ({condition}) done(); }}, 10);
        }})"""
    )


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def is_whole_in_view(page, selector):
    return page.eval_on_selector(
        selector,
        """element => {
            const { top, bottom, left, right } = element.getBoundingClientRect();
            const isCut = element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight;
            return !isCut && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
        }""",
    )


def given(audit):
    answers = read_answers(audit.folder, "ann")
    return [answers[item].choice if item in answers else None for item in audit.items]


def test_keys_answer_and_undo_walks_back_through_every_change_even_after_a_reload(draw, page, visit):
    audit = draw({"slowly": 5})
    visit(audit)
    assert page.inner_text("#antonym") == "as opposed to “walk quickly”"
    for place in range(5):
        assert page.inner_text("#position") == f"Row {place + 1} of 5"
        press(page, str(place + 1))
        assert given(audit)[place] == ANSWERS[place]
    expect(page.locator("#finished")).to_be_visible()
    press(page, "1", "u", "Backspace", "Control+Shift+Z", "z", "Alt+u")
    assert given(audit) == [*ANSWERS[:3], None, None]
    press(page, "ArrowLeft")
    assert page.inner_text("#answers [aria-pressed=true] b") == "Wrong adverb"
    page.click("text=It happens, and in this way")
    settle(page)
    assert (given(audit)[2], page.inner_text("#position")) == ("right", "Row 4 of 5")
    press(page, "ArrowLeft", "4", "Control+z")
    assert given(audit)[2] == "right"
    page.reload()
    settle(page)
    for earlier in ("wrong adverb", None):
        press(page, "u")
        assert given(audit) == [*ANSWERS[:2], earlier, None, None]


def test_one_press_or_click_is_one_answer(draw, page, visit):
    audit = draw({"slowly": 7})
    visit(audit)
    page.focus("[data-answer=right]")
    press(page, "Space")
    hold(page, "Enter")
    press(page, "Space")
    hold(page, "2")
    page.click("#answers [data-answer=unsure]")
    settle(page)
    page.dispatch_event("#answers [data-answer=unsure]", "click", {"detail": 2})  # the second half of a double click
    press(page, "Enter", "Space", "5")
    page.focus("#tools [data-command=undo]")
    hold(page, "Enter")
    assert given(audit) == ["right", "wrong action", "unsure", None, None, None, None]


def test_corrections_and_notes_are_saved_with_their_own_row(draw, page, visit):
    audit = draw({"slowly": 2, "quickly": 2})
    visit(audit)
    assert page.locator("#adverbs option[value=quickly], #actions option[value=walk]").count() == 2
    page.keyboard.type("eQuickly")
    press(page, "Escape", "ArrowRight")
    assert page.input_value("#new-adverb") == ""
    page.keyboard.type("nu 1 <b>\n")  # in the note, these keys neither undo nor answer
    press(page, "4")
    page.fill("#new-action", "run")
    press(page, "Escape", "1")
    shows(page, "#problem", "Not saved: “right” (run) for row 3. Another action is given")
    page.click("#details button")
    settle(page)
    press(page, "ArrowRight", "e", "Enter")
    expected = [
        Answer("unsure", note="u 1 <b>"),
        Answer("wrong action", "run"),
        Answer("wrong adverb", None, "quickly"),
    ]
    assert list(read_answers(audit.folder, "ann").values()) == expected
    assert given(audit) == ["wrong adverb", "unsure", "wrong action", None]

    page.reload()
    settle(page)
    press(page, "ArrowLeft")
    assert page.input_value("#new-action") == "run"
    press(page, "1")
    assert read_answers(audit.folder, "ann")[audit.items[2]] == Answer("right")
    press(page, "u")
    assert read_answers(audit.folder, "ann")[audit.items[2]] == Answer("wrong action", "run")


def test_the_caption_is_hidden_until_asked_for_and_all_text_stays_text(draw, page, visit):
    markup = "<img src=x onerror=alert(1)> &amp; </p><b>"
    caption = f"A dog sits. He walks slowly {markup}. Then he stops."
    audit = draw({"slowly": 2}, {"caption": caption, "clip_id": [markup, f"{markup}2"], "youtube_id": "kitchen_001"})
    visit(audit)
    assert "He walks" not in page.content()
    press(page, "c")
    assert page.inner_text("#caption") == f"He walks slowly {markup}."
    assert page.locator("#caption mark").all_inner_texts() == ["walks", "slowly"]
    assert markup in page.inner_text("#clip")
    assert page.locator("img, iframe, #youtube:visible").count() == 0
    assert "no local file and no YouTube id" in page.inner_text("#screen")
    press(page, "1")
    assert "He walks" not in page.content()
    visit(audit, "bo", show_captions=True)
    expect(page.locator("#caption")).to_be_visible()


def test_another_name_needs_a_confirmation_and_a_second_window_overwrites_nothing(draw, page, visit, answer):
    audit = draw({"slowly": 3})
    answer(audit, "ann", ["unsure"])
    answer(audit, "ipek", ["right"])
    visit(audit)
    page.click("#who")
    page.click("text=Continue as ipek")
    shows(page, "dialog[open]", "Are you ipek?")
    press(page, "u", "Enter")
    page.fill("#name", "İPEK")
    page.keyboard.down("Enter")
    page.locator("dialog[open]").wait_for()
    hold(page, "Enter")
    page.click("text=Yes, that is me")
    shows(page, "#position", "Row 2 of 3")
    answer(audit, "ipek", ["right", "unavailable"])
    press(page, "2")
    assert "in another window" in page.inner_text("#problem")
    assert page.inner_text("#answers [aria-pressed=true] b") == "Video unavailable"
    page.click("#who")
    page.fill("#name", "प्रिया")
    page.keyboard.press("Enter")
    shows(page, "#position", "Row 1 of 3")
    press(page, "3")
    everyone = read_all_answers(audit.folder)
    assert {name: [answer.choice for answer in answers.values()] for name, answers in everyone.items()} == {
        "ann": ["unsure"],
        "ipek": ["right", "unavailable"],
        "प्रिया": ["wrong adverb"],
    }


def test_a_tab_waits_for_its_own_server_with_the_warning_in_view(draw, page, visit, start, video, clips, tmp_path):
    audit = draw({"slowly": 3})
    copy = read_audit(shutil.copytree(audit.folder, tmp_path / "copy"))
    for number in range(3):
        shutil.copy(video, clips / f"clip{number}.mp4")
    page.set_viewport_size({"width": 390, "height": 400})
    review = visit(audit, clips=clips)
    page.route("**/videos/*", lambda route: route.abort())  # as if the file were too large to be here already
    press(page, "ArrowLeft", "1", "ArrowLeft")
    review.close()
    page.clock.fast_forward(HEARTBEAT_MS)
    shows(page, "#problem", "The server has stopped")
    page.click("#answers [data-answer=unavailable]")
    settle(page)
    press(page, "r", "m", "Space", "c")
    shows(page, "#screen", "stopped arriving from the server")
    for scroll in (0, 9999):
        page.evaluate(f"scrollTo(0, {scroll})")
        assert is_whole_in_view(page, "#problem")
    assert page.inner_text("#problem").startswith("Not saved: “unavailable” for row 1. The server has stopped.")

    with start(copy, port=urlsplit(review.url).port):
        press(page, "2", "u")
        shows(page, "#problem", "Another audit")
    assert read_all_answers(copy.folder) == {}

    page.unroute("**/videos/*")
    assert start(audit, clips=clips).url == review.url
    page.clock.fast_forward(HEARTBEAT_MS)
    until(page, "video?.currentTime > 0")
    press(page, "3")
    assert given(audit) == ["wrong adverb", None, None]
    expect(page.locator("#problem")).to_be_hidden()


def test_a_suspended_server_and_a_lost_reply_are_told_as_they_are(draw, page, visit, server):
    audit = draw({"slowly": 3})
    visit(audit)
    answers_top = page.locator("#answers").bounding_box()["y"]
    page.clock.pause_at(3600)
    server.running.clear()
    page.keyboard.press("1")
    shows(page, "#last", "Saving…")
    page.keyboard.press("2")
    shows(page, "#last", "Keys and clicks do nothing")
    page.clock.fast_forward(20_000)
    shows(page, "#problem", "Not saved: “right” for row 1. The server is not responding")
    assert page.locator("#answers").bounding_box()["y"] == answers_top
    server.running.set()
    press(page, "ArrowLeft")
    expect(page.locator("#problem")).not_to_contain_text("The server")
    assert given(audit) == [None, None, None]

    server.running.clear()
    page.keyboard.press("4")
    page.clock.fast_forward(3000)
    shows(page, "#problem", "The server is not responding")
    server.running.set()
    page.clock.resume()
    settle(page)
    assert given(audit) == ["unsure", None, None]

    server.loses_replies = True
    press(page, "3")
    assert given(audit) == ["unsure", "wrong adverb", None]
    assert page.inner_text("#problem").startswith("Could not confirm “wrong adverb” for row 2.")
    expect(page.locator("#problem")).not_to_contain_text("The server")
    page.clock.pause_at(7200)
    settle(page)
    # The jump of the clock sets off one last heartbeat, and a key that meets its check is refused.
    press(page, "5", "5")
    server.loses_replies = False
    page.clock.resume()
    page.clock.fast_forward(HEARTBEAT_MS)
    shows(page, "#last", "Saved “wrong adverb” for row 2")
    assert page.inner_text("#position") == "Row 2 of 3"
    expect(page.locator("#problem")).to_have_text("Not saved: “unavailable” for row 2.")

    server.loses_replies = True
    press(page, "u")
    shows(page, "#problem", "Could not confirm the undo")
    server.loses_replies = False
    press(page, "1", "u")
    assert given(audit) == ["unsure", None, None]


def test_a_clip_plays_whole(draw, page, visit, video, clips):
    shutil.copy(video, clips / "clip0.mp4")
    visit(draw({"slowly": 1}, YOUTUBE | {"start_time": 100, "end_time": 106}), clips=clips)
    until(page, "video.currentTime > 0.1")
    press(page, "Space", "m")
    assert page.evaluate("(({paused, muted}) => [paused, muted])(document.querySelector('video'))") == [True, False]
    page.click("#seek")
    until(page, "Math.abs(video.currentTime - 3) < 0.2")
    press(page, "r")
    until(page, "!video.paused && video.currentTime < 2.5")


def test_a_gif_plays_and_a_tie_is_explained(draw, page, visit, clips):
    audit = draw({"slowly": 2})
    first, second = audit.rows["clip_id"].to_pylist()
    Image.new("RGB", (33, 25)).save(clips / f"{first}.gif")
    for suffix in (".mp4", ".mov"):
        (clips / f"{second}{suffix}").write_text(suffix)
    visit(audit, clips=clips)
    expect(page.locator("#screen img")).to_have_js_property("naturalWidth", 33)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#screen")).to_contain_text(f"{second}.mov")


def test_a_whole_video_loops_over_the_span(draw, page, visit, video, clips):
    shutil.copy(video, clips / f"{player.PLAYS}.mp4")
    visit(draw({"slowly": 2}, YOUTUBE | {"clip_id": ["clip0", player.PLAYS]}), clips=clips)
    for _ in range(2):
        last = "video.played.length - 1"
        until(page, f"{last} >= 0 && video.played.end({last}) >= 2.4 && video.currentTime < 2.3")
        assert page.eval_on_selector("video", f"video => video.played.start({last})") >= 1.9
        press(page, "1")


def test_youtube_stands_in_for_a_missing_or_broken_file_and_leaves_the_keys(draw, page, visit, clips):
    audit = draw({"slowly": 2}, YOUTUBE)
    (clips / f"{audit.rows['clip_id'][1]}.mp4").write_text("not a video")
    visit(audit, clips=clips)
    frame = page.frame_locator("iframe")
    for reason in ("This row has no local file.", "it is not damaged, convert it to H.264 in MP4."):
        shows(page, "#notice", f"{reason} The video comes from YouTube.")
        assert is_whole_in_view(page, "#notice")
        assert f"/embed/{player.PLAYS}?start=2&end=3&" in page.get_attribute("iframe", "src")
        shows(frame, "output", "state 1")
        frame.get_by_text("Player").click()
        until(page, "document.activeElement === document.body")
        press(page, "Space", "m")
        shows(frame, "output", "state 2, muted false")
        press(page, "m", "1")
    assert given(audit) == ["right", "right"]


def test_the_page_says_why_youtube_does_not_play(draw, page, visit, monkeypatch):
    causes = ["accept this row's id", "in this browser", "removed from YouTube", "be embedded", "be embedded"]
    notices = dict(zip(player.ERRORS, causes, strict=True))
    notices |= {player.NEEDS_A_CLICK: "Click it", player.STALLS: "has stalled", player.UNREACHABLE: "may be offline"}
    audit = draw({"slowly": len(notices)}, {"youtube_id": [f"https://youtu.be/{video}" for video in notices]})
    visit(audit)
    frame = page.frame_locator("iframe")
    for address in audit.rows["youtube_id"].to_pylist():
        video = youtube.youtube_id(address)
        if video == player.STALLS:
            shows(frame, "output", "state 3")
        if video in (player.STALLS, player.UNREACHABLE):
            page.clock.fast_forward(8000)
        shows(page, "#notice.trouble", notices[video])
        assert is_whole_in_view(page, "#notice")
        if video in (player.STALLS, player.NEEDS_A_CLICK):
            frame.get_by_text("Player").click()
            shows(page, "#notice", "The video comes from YouTube.")
            until(page, "document.activeElement === document.body")
        press(page, "ArrowRight")

    monkeypatch.setitem(web_app._HEADERS, "Referrer-Policy", "no-referrer")  # as some privacy settings have it
    shutil.rmtree(audit.folder)
    visit(draw({"slowly": 1}, YOUTUBE))
    shows(page, "#notice", "sent no Referer")
