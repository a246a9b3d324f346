"""The disk cutter, the review page and the search page find the same file for a clip."""

import re
import shutil
from urllib.parse import unquote

import pytest
from video_site import frame_numbers, write_clips

import adverb_mining
from adverb_mining.audit.media import ClipsFolder
from adverb_mining.clips.video_files import EITHER, TRIMMED, WHOLE

VIDEO = "-bbbbbbbbbb"
CLIP = f"{VIDEO}_000001_000009"


@pytest.fixture
def videos(tmp_path):
    (tmp_path / "videos" / "train").mkdir(parents=True)
    return tmp_path / "videos"


def cut_clip(videos):
    annotations = write_clips(videos.parent / "a.csv", [(CLIP, f"https://youtu.be/{VIDEO}", 1, 9)])
    return adverb_mining.download_clips(annotations, videos.parent / "out", from_=videos)


def reviewed_file(videos, **cells):
    row = {"clip_id": CLIP, "youtube_id": f"https://youtu.be/{VIDEO}", "start_time": 1.0, "end_time": 9.0} | cells
    found = ClipsFolder(videos, [row]).find(row)
    return found and (found.path, found.kind)


def searched_players(videos, clip_id=CLIP):
    """The address of each player on the search page, and whether it loops."""
    folder = videos.parent
    (folder / "scores.csv").write_text(f"clip_id,horse\n{clip_id},0.9\nother,0.1\n")
    (folder / "vectors.txt").write_text("horse 1.0 0.0 0.5\nguitar 0.0 1.0 0.5\n")
    adverb_mining.search(
        "horse", scores=folder / "scores.csv", word_vectors=folder / "vectors.txt", html=folder / "a.html", clips=videos
    )
    players = re.findall(r'<video src="\./([^"]+)"([^>]*)>', (folder / "a.html").read_text())
    return [(unquote(address), " loop " in attributes) for address, attributes in players]


@pytest.mark.parametrize("name", [f"{VIDEO}.mp4", f"train/v_{VIDEO}.mp4", f"A title [{VIDEO}].mp4"])
def test_all_three_take_the_span_from_a_whole_video(video, videos, name):
    shutil.copy(video, videos / name)
    assert frame_numbers(cut_clip(videos).files[CLIP]) == list(range(25, 225))
    assert reviewed_file(videos) == (videos / name, WHOLE)
    assert searched_players(videos) == [(f"videos/{name}#t=1,9", False)]


@pytest.mark.parametrize("name", [f"{CLIP}.mp4", f"train/v_{CLIP}.mp4"])
def test_all_three_take_a_trimmed_clip_from_its_start(video, videos, name):
    shutil.copy(video, videos / name)
    assert frame_numbers(cut_clip(videos).files[CLIP]) == list(range(200))
    assert reviewed_file(videos) == (videos / name, TRIMMED)
    assert searched_players(videos) == [(f"videos/{name}", True)]


def test_none_of_the_three_takes_another_video(video, videos):
    shutil.copy(video, videos / f"{VIDEO} [ccccccccccc].mp4")
    assert cut_clip(videos).counts == {"no-video": 1}
    assert reviewed_file(videos) is None
    assert searched_players(videos) == []


def test_given_both_the_cutter_takes_the_whole_video_and_the_pages_the_clip(video, videos):
    for name in (CLIP, VIDEO):
        shutil.copy(video, videos / f"{name}.mp4")
    assert frame_numbers(cut_clip(videos).files[CLIP])[0] == 25
    assert reviewed_file(videos) == (videos / f"{CLIP}.mp4", TRIMMED)
    assert searched_players(videos) == [(f"videos/{CLIP}.mp4", True)]


def test_the_search_page_plays_an_empty_span_from_its_start(video, videos):
    shutil.copy(video, videos / f"v_{VIDEO}.mp4")
    assert searched_players(videos, f"v_{VIDEO}_4_4") == [(f"videos/v_{VIDEO}.mp4#t=4", False)]


def test_the_search_page_reads_the_span_of_any_video_from_the_id(video, videos):
    shutil.copy(video, videos / "my_talk.mp4")
    assert searched_players(videos, "my_talk_1.5_3") == [("videos/my_talk.mp4#t=1.5,3", False)]


@pytest.mark.parametrize("video_name", ["talk", "D:/my videos/talk.mp4"])
def test_a_file_named_after_both_the_clip_and_its_video_may_be_either(tmp_path, video_name):
    path = tmp_path / "talk.mp4"
    path.write_text("video")
    assert reviewed_file(tmp_path, clip_id="talk", youtube_id=video_name) == (path, EITHER)


def test_all_three_go_by_the_folder_that_a_row_names(video, videos):
    (videos / "take1.mp4").write_text("another video")
    shutil.copy(video, videos / "train/take1.mp4")
    clips = [("take1", "train/take1.mp4", 1, 1.2), ("lost", "test/take1.mp4", 1, 1.2)]
    annotations = write_clips(videos.parent / "a.csv", clips)
    fetched = adverb_mining.download_clips(annotations, videos.parent / "out", from_=videos)
    assert [entry.state for entry in fetched.entries] == ["done", "no-video"]
    assert frame_numbers(fetched.files["take1"])[0] == 25
    assert reviewed_file(videos, clip_id="take1", youtube_id="train/take1.mp4") == (videos / "train/take1.mp4", EITHER)
    assert reviewed_file(videos, clip_id="take1", youtube_id="test/take1.mp4") is None
    assert searched_players(videos, "train/take1.mp4_1_2") == [("videos/train/take1.mp4#t=1,2", False)]
    assert searched_players(videos, "test/take1.mp4_1_2") == []


def test_all_three_refuse_a_tie_and_name_both_files(videos, caplog):
    for suffix in (".mp4", ".mov"):
        (videos / f"{VIDEO}{suffix}").write_text(suffix)
    [entry] = cut_clip(videos).entries
    assert (entry.state, reviewed_file(videos), searched_players(videos)) == ("ambiguous", None, [])
    for said in (entry.detail, caplog.messages[0], (videos.parent / "a.html").read_text()):
        assert f"{VIDEO}.mp4" in said and f"{VIDEO}.mov" in said


def test_a_numbered_video_is_not_taken_for_the_clip_of_that_number(video, videos):
    shutil.copy(video, videos / "2.mp4")
    annotations = write_clips(videos.parent / "a.csv", [("1", "2", 1, 1.2), ("2", "7", 0, 9)])
    fetched = adverb_mining.download_clips(annotations, videos.parent / "out", from_=videos)
    assert [entry.state for entry in fetched.entries] == ["done", "no-video"]
