"""A clip is cut again when its video or span changes, and its old footage reaches no store."""

import json
import os
import shutil

import numpy as np
import pytest
from video_site import ffmpeg, frame_numbers, write_clips

from adverb_mining import OutputError, download_clips, features, split
from adverb_mining.audit.media import ClipsFolder
from adverb_mining.clips.download_folder import DownloadFolder

OTHER = ("other", "a", 0, 0.2)


@pytest.fixture
def videos(video, tmp_path):
    (tmp_path / "videos").mkdir()
    shutil.copy(video, tmp_path / "videos/a.mp4")
    return tmp_path / "videos"


@pytest.fixture
def cut(tmp_path, videos):
    return lambda *clips: download_clips(write_clips(tmp_path / "a.csv", clips), tmp_path / "out", from_=videos)


@pytest.fixture
def extract(tmp_path):
    return lambda: features(tmp_path / "out", tmp_path / "store", streams="motion", workers=1)


def first_frame(fetched):
    return frame_numbers(fetched.files["one"])[0]


def as_first_version(ledger):
    lines = []
    for fields in map(json.loads, ledger.read_text().splitlines()):
        del fields["sha256"], fields["origin"]
        lines.append(json.dumps(fields | {"format_version": 1}) + "\n")
    ledger.write_text("".join(lines))


@pytest.mark.parametrize("version", [1, 2])
def test_a_corrected_span_gets_new_footage_or_none(cut, extract, version):
    fetched = cut(("one", "a", 1, 1.4), OTHER)
    if version == 1:
        as_first_version(fetched.ledger)
    before = np.array(extract().store.clip("one"))
    fetched = cut(("one", "a", 5, 7), OTHER)
    assert (fetched.new, first_frame(fetched)) == (1, 125)
    assert len(extract().store.clip("one")) == len(before) + 1
    assert cut(("one", "a", 7, 5)).counts == {"bad-span": 1}
    stored = extract()
    assert (stored.store.clip_ids, stored.removed, stored.passed_over) == (["other"], ["one"], {})


def test_a_mistyped_span_loses_no_clip_of_a_video_that_is_gone(site, video, tmp_path, extract):
    def fetch(start, end):
        clips = write_clips(tmp_path / "a.csv", [("one", "aaaaaaaaaaa", start, end)])
        return download_clips(clips, tmp_path / "out", per_hour=0)

    site.add("aaaaaaaaaaa", video)
    fetch(1, 1.4)
    extract()
    site.refusals["aaaaaaaaaaa"] = ["Private video"] * 2
    assert fetch(2, 2.4).counts == {"gone": 1}
    with pytest.raises(OutputError, match="all its clips are of an earlier video or span"):
        extract()
    assert first_frame(fetch(1, 1.4)) == 25
    assert extract().resumed == 1


def test_a_replaced_video_is_cut_again_and_a_copied_or_missing_one_is_not(cut, video, videos):
    clip = ("one", "a", 1, 1.4)
    cut(clip)
    (videos / "day2").mkdir()
    shutil.copy(video, videos / "day2/a.mp4")
    (videos / "a.mp4").unlink()
    assert cut(clip).new == 0
    ffmpeg("-ss", 4, "-i", video, "-t", 2, "-an", "-c", "copy", videos / "day2/a.mp4")
    os.utime(videos / "day2/a.mp4", (0, 0))
    assert first_frame(cut(clip)) == 125
    (videos / "day2/a.mp4").rename(videos / "b.mp4")
    assert cut(clip).counts == {"done": 1}


def test_a_clip_that_an_earlier_release_may_have_cut_from_a_namesake_is_cut_again(cut, video, videos):
    clip = ("one", "day2/a.mp4", 1, 1.4)
    as_first_version(cut(clip).ledger)  # from a.mp4, as the release would have in any case
    (videos / "day2").mkdir()
    ffmpeg("-ss", 4, "-i", video, "-t", 2, "-an", "-c", "copy", videos / "day2/a.mp4")
    os.utime(videos / "day2/a.mp4", (0, 0))
    assert first_frame(cut(clip)) == 125


def test_a_video_that_was_renamed_since_an_earlier_release_is_cut_again(cut, video, videos):
    clip = ("one", "a", 1, 1.4)
    ffmpeg("-ss", 4, "-i", video, "-t", 2, "-an", "-c", "copy", videos / "b.mp4")
    as_first_version(cut(clip).ledger)
    (videos / "b.mp4").replace(videos / "a.mp4")
    assert first_frame(cut(clip)) == 125


@pytest.mark.parametrize("step", ["record_all", "publish"])
def test_a_kill_on_the_way_leaves_no_old_footage(cut, extract, monkeypatch, step):
    def killed(*arguments):
        raise KeyboardInterrupt

    cut(("one", "a", 1, 1.4), OTHER)
    extract()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(DownloadFolder, step, killed)
        cut(("one", "a", 2, 2.4))
    assert extract().store.clip_ids == ["other"]
    assert first_frame(cut(("one", "a", 2, 2.4))) == 50


def test_a_file_that_the_user_put_in_place_of_ours_is_never_touched(cut):
    path = cut(("one", "a", 1, 1.4)).files["one"]
    ours = path.read_bytes()
    for theirs in (b"not even a video", ours.replace(b"x264 - core", b"my own file")):
        path.write_bytes(theirs)
        cut(("one", "a", 1, 1.4))
        assert cut(("one", "a", 5, 7)).counts == {"in-the-way": 1}
        assert path.read_bytes() == theirs


def test_a_file_of_the_users_for_an_earlier_span_stays_but_gives_no_features(cut, extract):
    cut(("one", "a", 1, 1.4), OTHER).ledger.unlink()
    cut(("one", "a", 1, 1.4), OTHER)
    extract()
    assert cut(("one", "a", 2, 2.4)).counts == {"in-the-way": 1}
    stored = extract()
    assert (stored.store.clip_ids, list(stored.passed_over)) == (["other"], ["one.mp4"])
    assert first_frame(cut(("one", "a", 1, 1.4))) == 25
    assert extract().store.clip_ids == ["one", "other"]


def test_the_clip_of_a_replaced_video_does_not_return(cut, videos):
    clip = ("one", "a", 1, 1.4)
    cut(clip)
    (videos / "a.mp4").write_text("damaged")
    assert cut(clip).counts == {"failed": 1}
    (videos / "a.mp4").rename(videos / "b.mp4")
    assert cut(clip).counts == {"no-video": 1}


def test_a_clip_of_another_span_is_neither_converted_nor_reviewed(cut, tmp_path):
    folder = cut(("one", "a", 1, 1.4)).folder
    [entry] = download_clips(
        write_clips(tmp_path / "b.csv", [("one", "a", 5, 5.4)]), tmp_path / "b", from_=folder
    ).entries
    row = {"clip_id": "one", "youtube_id": "a", "start_time": 5, "end_time": 5.4}
    reviewed = ClipsFolder(folder, [row])
    assert (entry.state, reviewed.find(row)) == ("no-video", None)
    assert entry.detail == reviewed.refusal(row) == f"{folder / 'one.mp4'} was cut for another span"


def test_a_clip_of_another_span_counts_as_missing(cut, tmp_path, caplog):
    folder = cut(("one", "a", 1, 1.4), OTHER, ("third", "a", 0, 0.2)).folder
    rows = ["one,a,5,5.4,walk,slowly", "other,a,0,0.2,walk,slowly", "third,a,0,0.2,walk,quickly"]
    (tmp_path / "b.csv").write_text("\n".join(["clip_id,youtube_id,start_time,end_time,action,adverb", *rows]))
    assert split(tmp_path / "b.csv", tmp_path / "split", only_clips=folder).corpora["b"]["missing_clips"] == 1
    assert "cut for other spans: one." in caplog.text
