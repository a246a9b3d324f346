"""What is in a clip: the frames, the sound and the format."""

import shutil
from pathlib import Path
from threading import Event

import av
import numpy as np
import pytest
from needs import need
from video_site import ffmpeg, frame_numbers, numbered_video, pitch, write_clips

from adverb_mining import AdverbMiningError, InputError, OutputError, download_clips
from adverb_mining.clips.ffmpeg import cut, file_input, require_ffmpeg

A = "aaaaaaaaaaa"


@pytest.fixture
def videos(tmp_path):
    (tmp_path / "videos").mkdir()
    return tmp_path / "videos"


@pytest.fixture
def cut_from(tmp_path, videos):
    def run(*clips, **options):
        return download_clips(write_clips(tmp_path / "a.csv", clips), tmp_path / "out", from_=videos, **options)

    return run


def copied(video):
    """Other containers do not hide AAC's 1,024 opening samples, which would put the picture's start after zero."""
    return "-i", video, "-itsoffset", 1024 / 16000, "-i", video, "-map", "0:v", "-map", "1:a", "-c", "copy"


def size(path):
    with av.open(str(path)) as container:
        frame = next(container.decode(video=0))
    return frame.width, frame.height


@pytest.mark.parametrize("form", ["one file", "picture and sound", "hls"])
def test_a_download_is_cut_to_the_frame_with_its_sound(site, video, tmp_path, form):
    if form == "one file":
        site.add(A, video)
    elif form == "picture and sound":
        ffmpeg("-i", video, "-an", "-g", 100, "-deadline", "realtime", tmp_path / "v.webm")
        ffmpeg("-i", video, "-vn", tmp_path / "a.webm")
        site.add(A, tmp_path / "v.webm", tmp_path / "a.webm")
    else:
        ffmpeg(*copied(video), "-hls_playlist_type", "vod", tmp_path / "list.m3u8")
        urls = [site.host(path.name, path.read_bytes()) for path in sorted(tmp_path.glob("list*"))]
        site.add(A, formats=[{"url": urls[0], "protocol": "m3u8_native", "ext": "mp4"}])
    clips = write_clips(tmp_path / "a.csv", [("one", A, 6.6, 7.6), ("two", A, 0, 0.4), ("one", A, 6.6, 7.6)])
    files = download_clips(clips, tmp_path / "out", per_hour=0).files
    assert frame_numbers(files["one"]) == list(range(165, 190))
    assert frame_numbers(files["two"]) == list(range(10))
    assert (pitch(files["one"], 0.28), pitch(files["one"], 0.48)) == (1400, 1600)
    assert site.asked() == {A: 1}


@pytest.mark.parametrize("suffix", [".mkv", ".avi", ".ts", ".MOV", ".flv"])
def test_any_container_on_disk_is_cut_to_the_frame(video, videos, cut_from, suffix):
    making = ["-i", video, "-c:v", "mpeg4", "-q:v", 2, "-c:a", "pcm_s16le"] if suffix == ".avi" else copied(video)
    ffmpeg(*making, videos / f"{A}{suffix}")
    assert frame_numbers(cut_from(("one", A, 6.6, 7.6)).files["one"]) == list(range(165, 190))


def test_browsers_can_play_what_comes_from_an_odd_source(videos, cut_from):
    numbered_video(
        videos / f"{A}.mkv", "-vf", "scale=65:49", "-pix_fmt", "yuv444p10le", "-ac", 6, "-c:a", "flac", seconds=1
    )
    clip = cut_from(("one", A, None, None)).files["one"]
    with av.open(str(clip)) as container:
        assert len(container.streams) == 2
        picture = container.streams[0].codec_context
        sound = container.streams[1].codec_context
        assert (picture.name, picture.pix_fmt, sound.name, len(sound.layout.channels)) == ("h264", "yuv420p", "aac", 2)
    assert size(clip) == (66, 50)
    assert clip.read_bytes().index(b"moov") < clip.read_bytes().index(b"mdat")


def test_silent_rotated_and_variable_rate_videos(video, videos, cut_from):
    ffmpeg("-i", video, "-an", "-c", "copy", videos / "silent.mp4")
    turned = bytearray(video.read_bytes())
    matrix = turned.index(b"tkhd") + 44
    turned[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (videos / "turned.mp4").write_bytes(turned)
    ffmpeg("-i", video, "-vf", "select='lt(t,5)+not(mod(n,3))'", videos / "uneven.mkv")
    fetched = cut_from(*((name, name, 4, 7) for name in ("silent", "turned", "uneven")), resolution=24)
    assert fetched.counts == {"done": 3}
    assert (size(fetched.files["silent"]), size(fetched.files["turned"])) == ((32, 24), (24, 32))
    numbers = frame_numbers(fetched.files["uneven"])
    assert np.abs(np.array(numbers) - np.arange(100, 100 + len(numbers))).max() <= 3


def test_the_smallest_stream_that_is_sharp_enough_is_the_only_one_read(site, video, tmp_path):
    sizes = {"low.mp4": 240, "enough.mp4": 480, "high.mp4": 1080}
    formats = [{"url": site.host(name, video.read_bytes()), "height": height} for name, height in sizes.items()]
    site.add(A, formats=formats)
    download_clips(write_clips(tmp_path / "a.csv", [("one", A, 0, 1)]), tmp_path / "out", per_hour=0)
    assert {name for name, *_ in site.requests} == {A, "enough.mp4"}


def test_spans_at_and_past_the_end(video, videos, cut_from, tmp_path):
    shutil.copy(video, videos / f"{A}.mp4")
    spans = {
        "exact": (9, 10),
        "over": (8, 12),
        "scrap": (9.8, 15),
        "past": (11, 12),
        "reversed": (5, 4),
        "early": (-1, 2),
    }
    fetched = cut_from(*((name, A, *span) for name, span in spans.items()), ("open", A, 9, None))
    assert [entry.state for entry in fetched.entries] == ["done", "shortened", *["bad-span"] * 4, "done"]
    assert frame_numbers(fetched.files["over"]) == list(range(200, 250))
    assert sorted(path.stem for path in (tmp_path / "out").glob("*.mp4")) == ["exact", "open", "over"]


def test_a_damaged_video_gives_no_clip_until_it_is_mended(video, videos, cut_from):
    content = video.read_bytes()
    (videos / "half.mp4").write_bytes(content[: len(content) // 2])
    (videos / "text.mp4").write_text("<html>")
    clips = ("one", "half", 3, 9), ("two", "text", 0, 1), ("three", "absent", 0, 1)
    assert cut_from(*clips).counts == {"failed": 2, "no-video": 1}
    (videos / "half.mp4").write_bytes(content)
    assert list(cut_from(*clips).files) == ["one"]


def test_videos_are_found_under_their_usual_names(video, videos, cut_from):
    (videos / "train").mkdir()
    for name in ("train/v_-bbbbbbbbbb.mp4", "A: title [ccccccccccc].mp4", "talk 1.mp4"):
        shutil.copy(video, videos / name)
    fetched = cut_from(
        ("b", "-bbbbbbbbbb", 1, 1.2),
        ("c", "https://youtu.be/ccccccccccc?t=3", 1, 1.2),
        ("d", "D:/my videos/talk 1.mp4", 1, 1.2),
        ("talk 1", None, 1, 1.2),
    )
    assert [frame_numbers(path)[0] for path in fetched.files.values()] == [25] * 4


def test_a_file_named_after_its_clip_is_taken_as_already_trimmed(video, videos, cut_from):
    for name in ("video0", "video1"):
        shutil.copy(video, videos / f"{name}.mp4")
    first, second = cut_from(("video0", A, 137, 147), ("video1", A, 1, 3)).entries
    assert (first.state, first.start, frame_numbers(videos.parent / "out/video0.mp4")[0]) == ("done", 137, 0)
    assert second.state == "failed" and "whole video" in second.detail


def test_from_is_checked(video, videos, tmp_path):
    clips = write_clips(tmp_path / "a.csv", [("one", A, 0, 1)])
    with pytest.raises(InputError, match="no video files"):
        download_clips(clips, tmp_path / "out", from_=videos)
    with pytest.raises(InputError, match="no such folder"):
        download_clips(clips, tmp_path / "out", from_=tmp_path / "typo")
    with pytest.raises(OutputError, match="also the folder of `from_`"):
        download_clips(clips, videos, from_=videos)


def test_a_full_disk_stops_the_run_and_is_not_blamed_on_the_video(video, tmp_path):
    full = Path("/dev/full")
    need(full.exists(), "needs /dev/full")
    (tmp_path / "clip").symlink_to(full)
    with pytest.raises(OutputError, match="No space left"):
        cut([file_input(video)], 0, 1, tmp_path / "clip", 0, Event())


def test_a_missing_or_unfit_ffmpeg_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(AdverbMiningError, match="apt install ffmpeg"):
        require_ffmpeg()
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho \"[fatal] Unknown encoder 'libx264'\" >&2\nexit 1\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    with pytest.raises(AdverbMiningError, match=r"with libx264 \(Unknown encoder"):
        require_ffmpeg()
