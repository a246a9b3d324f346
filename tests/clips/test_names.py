import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adverb_mining import InputError
from adverb_mining.clips.addresses import page_address
from adverb_mining.clips.clip_names import clips_in
from adverb_mining.clips.states import Failure
from adverb_mining.corpora.youtube import without_address
from adverb_mining.io.file_stems import clip_file_name


@pytest.mark.parametrize(
    ("clip_id", "name"),
    [
        ("-5xGskbsBgI_000055_000065", "-5xGskbsBgI_000055_000065.mp4"),
        ("talk_1.5_3", "talk_1.5_3.mp4"),
        ("../a b", "%2E.%2Fa%20b.mp4"),
        ("é%", "%C3%A9%25.mp4"),
        ("NUL", "%4EUL.mp4"),
        ("take.temp", "take%2Etemp.mp4"),
    ],
)
def test_names(clip_id, name):
    assert clip_file_name(clip_id) == name


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.sets(st.text("aA.-/\\%+2E \0é", min_size=1, max_size=12), max_size=5))
def test_any_id_is_found_again(tmp_path_factory, ids):
    folder = tmp_path_factory.mktemp("clips")
    for clip_id in ids:
        (folder / clip_file_name(clip_id, marked=clip_id != clip_id.lower())).write_bytes(b"x")
    assert list(clips_in(folder)) == sorted(ids)


def fill(folder, *places):
    for place in places:
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_text(place)


def test_only_finished_videos_are_listed(tmp_path):
    wanted = {"a": "a.mp4", "b c": "b c.MOV", "100%": "100%.webm", "d": "sub/d.mkv", "h": "h.gif"}
    fill(tmp_path, *wanted.values(), "a.gif", "._a.mp4", ".x/e.mp4", "f.mp4.part", "g.f137.mp4", "notes.txt")
    (tmp_path / "empty.mp4").touch()
    assert clips_in(tmp_path) == {clip_id: tmp_path / name for clip_id, name in wanted.items()}


def test_files_of_one_name_are_told_apart_by_their_folders_or_refused(tmp_path):
    fill(tmp_path, "take1.mp4", "day2/take1.mp4", "day3/take1.mp4", "day3/take2.mp4")
    shutil.copy(tmp_path / "day3/take2.mp4", tmp_path / "day2")
    assert list(clips_in(tmp_path)) == ["day2/take1", "day3/take1", "take1", "take2"]
    fill(tmp_path, "day2/take1.mov")
    with pytest.raises(InputError, match=r"day2/take1.mov and .*day2/take1.mp4: two different files"):
        clips_in(tmp_path)


def test_listing_clips_loads_no_video_library():
    code = "import sys, adverb_mining.clips.clip_names; assert not {'av', 'yt_dlp', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "video",
    [
        "-bbbbbbbbbb",
        "v_-bbbbbbbbbb",
        "youtu.be/-bbbbbbbbbb?t=4",
        "https://m.youtube.com/watch?list=x&v=-bbbbbbbbbb&t=1",
        "https://www.youtube.com/shorts/-bbbbbbbbbb",
    ],
)
def test_youtube_is_given_a_whole_watch_address(video):
    assert page_address(without_address(video), None) == "https://www.youtube.com/watch?v=-bbbbbbbbbb"


@pytest.mark.parametrize(
    "video", [None, "file:///a.mp4", "ytsearch:cats", "--exec=x", "#NAME?", "http://a b", "-sample0017"]
)
def test_nothing_but_a_web_address_is_given_to_yt_dlp(video):
    with pytest.raises(Failure):
        page_address(video, None)


def test_an_id_stays_inside_its_place_in_a_template():
    assert page_address("../a?b", "http://127.0.0.1/v/{id}.mp4") == "http://127.0.0.1/v/..%2Fa%3Fb.mp4"
