"""A table's paths and folders reach `--from`, and its ids still say which clips share a video."""

import pyarrow as pa
import pytest
from video_site import ffmpeg, frame_numbers, numbered_video

import adverb_mining
from adverb_mining.clips.addresses import own_names, page_address
from adverb_mining.clips.clip_requests import wanted_videos
from adverb_mining.corpora.video_ids import video_keys
from adverb_mining.dataset.annotation_tables import read_rows

TABLES = {
    "video_id,path": ["take1,take1.mp4", "take1,day2\\take1.mp4"],
    "video_id,video_path": ["a,take1.mp4", "b,day2/take1.mp4"],
    "folder,video": [",take1.mp4", "day2,take1.mp4"],
    "clip_id,video_id,file": ["a,take1,take1.mp4", "b,take1,day2/take1.mp4"],
    "clip_id,video_id,folder": ["a,take1,.", "b,take1,day2/"],
}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    (folder / "day2").mkdir()
    ffmpeg("-ss", 4, "-i", numbered_video(folder / "take1.mp4"), "-an", "-c", "copy", folder / "day2/take1.mp4")
    return folder


def videos_of(tmp_path, header, *rows):
    (tmp_path / "t.csv").write_text("\n".join([f"{header},action", *(f"{row},walk" for row in rows)]))
    return read_rows(tmp_path / "t.csv", "t", labelled=False)["youtube_id"].to_pylist()


@pytest.mark.parametrize("header", TABLES)
def test_each_row_gets_its_own_footage(videos, tmp_path, header):
    first, second = TABLES[header]
    lines = [
        f"{header},start,end,caption",
        f"{first},0,0.2,A man walks slowly.",
        f"{second},0,0.2,A man walks quickly.",
    ]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    adverb_mining.build(tmp_path / "t.csv", tmp_path / "out", min_rows=1)
    fetched = adverb_mining.download_clips(tmp_path / "out", tmp_path / "clips", from_=videos)
    shown = {"day2" in entry.video: frame_numbers(fetched.files[entry.id])[0] for entry in fetched.entries}
    assert shown == {False: 0, True: 100}


def test_splits_and_downloads_still_go_by_the_id(tmp_path):
    videos = videos_of(tmp_path, "clip_id,video_id,path", "a,v1,train/v1.mp4", "b,v1,test/v1.mp4", "c,v2,")
    assert videos == ["train/v1.mp4#id=v1", "test/v1.mp4#id=v1", "v2"]
    assert video_keys(pa.array(videos)).to_pylist() == ["v1", "v1", "v2"]
    assert page_address(videos[0], "https://example.org/{id}") == "https://example.org/v1"
    assert own_names(["a.mp4#id=take_000001"]) == {"take_000001"}
    (tmp_path / "list.csv").write_text("\n".join(["youtube_id", *videos]))
    assert wanted_videos([tmp_path / "list.csv"]) == ["v1", "v2"]


@pytest.mark.parametrize(
    "paths", [("train/v1.mp4", "test/v2.mp4"), ("x/a.mp4", "y/b.mp4"), ("v1_3_9.mp4", "v2_0_5.mp4")]
)
def test_a_path_that_adds_nothing_or_is_a_trimmed_clips_is_not_kept(tmp_path, paths):
    assert videos_of(tmp_path, "clip_id,video_id,path", f"a,v1,{paths[0]}", f"b,v2,{paths[1]}") == ["v1", "v2"]
