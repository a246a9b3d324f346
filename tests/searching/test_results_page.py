import shutil
from urllib.parse import unquote

import pandas as pd
import pytest
from needs import need
from playwright.sync_api import expect
from video_site import numbered_video

import adverb_mining
from adverb_mining.io.file_stems import clip_file_name

PLAYS = "=a/b #1"
OLD_FORMATS = ["avi", "ts", "wmv", "flv", "mpg"]
ABSENT = ["<img src=x onerror=alert(1)>", "kitchen_004_5_15", "dQw4w9WgXcQ_000005_000015", "9bZkp7q19f0", "long" * 40]
IDS = [PLAYS, "broken", *OLD_FORMATS, *ABSENT]
SENTENCE = "horse </title><b>riding</b>"


@pytest.fixture
def html(tmp_path, glove):
    """A page of results, written through a symbolic link to a folder."""
    need(shutil.which("ffmpeg"), "needs ffmpeg")
    clips = tmp_path / "my #clips"
    clips.mkdir()
    numbered_video(clips / clip_file_name(PLAYS), seconds=1)
    for name in ["broken.mp4", *(f"{suffix}.{suffix}" for suffix in OLD_FORMATS)]:
        (clips / name).write_text("not for a browser")
    scores = tmp_path / "scores.csv"
    pd.DataFrame({"clip_id": IDS, "HorseRiding": range(len(IDS), 0, -1)}).to_csv(scores, index=False)
    (tmp_path / "far/away").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "far/away")
    html = tmp_path / "link/top.html"
    adverb_mining.search(SENTENCE, scores=scores, word_vectors=glove, html=html, clips=clips, top=len(IDS))
    return html


def expect_playing(page):
    first = page.locator("figure").first
    expect(first.locator("video")).to_have_js_property("videoWidth", 64)
    assert first.locator("video").evaluate("video => video.play().then(() => video.paused)") is False
    assert first.locator("a.file").evaluate("link => link.href") == first.locator("video").evaluate("v => v.src")


def test_each_clip_plays_by_either_path_to_a_linked_folder_or_says_why_not(page, html):
    page.goto(html.as_uri())
    assert page.inner_text("h1") == SENTENCE
    captions = [text.split("\n")[0].strip() for text in page.locator("figcaption").all_inner_texts()]
    assert captions == [f"{rank}. {clip}" for rank, clip in enumerate(IDS, 1)]
    expect_playing(page)
    assert unquote(page.get_attribute("video", "src")).startswith("./../my #clips/")

    figures = dict(zip(IDS, page.locator("figure").all(), strict=True))
    expect(figures["broken"].get_by_text("cannot play")).to_be_visible()
    assert page.locator("video").count() == 1
    for suffix in OLD_FORMATS:
        assert f"cannot play .{suffix} files" in figures[suffix].inner_text()
        assert figures[suffix].locator("a").get_attribute("href").endswith(f"/{suffix}.{suffix}")
    links = [link.get_attribute("href") for link in page.get_by_text("Watch on YouTube").all()]
    assert links == ["https://www.youtube.com/watch?v=dQw4w9WgXcQ&t=5s", "https://www.youtube.com/watch?v=9bZkp7q19f0"]

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("html").evaluate("element => element.scrollWidth <= element.clientWidth")

    page.goto(html.resolve().as_uri())
    expect_playing(page)
