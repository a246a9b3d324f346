"""GIFs, and videos whose sound outlasts their picture."""

import av
import numpy as np
import pytest
from PIL import Image
from video_site import ffmpeg, frame_numbers, write_clips

from adverb_mining import download_clips, features
from adverb_mining.video.decoding import read_frames

A = "aaaaaaaaaaa"


def gif(path, delays, size=(33, 25)):
    """Frame n has the shade 20n, but for a transparent corner."""
    frames = []
    for number in range(len(delays)):
        frame = Image.new("RGBA", size, (20 * number,) * 3 + (255,))
        frame.paste((0, 0, 0, 0), (0, 0, 8, 8))
        frames.append(frame)
    path.parent.mkdir(exist_ok=True)
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=delays if delays[1:] else delays[0])
    return path


def shown(path, seconds):
    """The number of the GIF's frame that a file shows at each of these seconds."""
    frames = list(read_frames(path))
    pictures = [next(frame for frame in frames if frame.end > second).picture(32, 24, "rgb24") for second in seconds]
    assert all(picture[1, 1].min() > 240 for picture in pictures)
    return [round(picture[-1, -1].mean() / 20) for picture in pictures]


@pytest.fixture(scope="module", params=[".mp4", ".mkv", ".webm"])
def long_sound(request, video, tmp_path_factory):
    """Four seconds of picture, and ten of sound."""
    path = tmp_path_factory.mktemp("long-sound") / f"{A}{request.param}"
    ffmpeg("-t", 4, "-i", video, "-i", video, "-map", "0:v", "-map", "1:a", "-deadline", "realtime", path)
    return path


@pytest.mark.parametrize("source", ["disk", "site"])
def test_a_video_ends_with_its_picture(long_sound, site, tmp_path, source):
    spans = {"over": (2, 6), "open": (3, None), "scrap": (3.6, 6), "sound only": (6, 8)}
    clips = write_clips(tmp_path / "a.csv", [(name, A, *span) for name, span in spans.items()])
    site.add(A, long_sound, duration=10)
    fetched = download_clips(clips, tmp_path / "out", per_hour=0, from_=long_sound.parent if source == "disk" else None)
    assert [entry.state for entry in fetched.entries] == ["shortened", "done", "bad-span", "bad-span"]
    assert frame_numbers(fetched.files["over"])[-2:] == [98, 99]
    with av.open(str(fetched.files["over"])) as container:
        assert container.duration / av.time_base == pytest.approx(2, abs=0.1)


def test_features_end_with_the_picture(long_sound, tmp_path):
    ffmpeg("-i", long_sound, tmp_path / "a.wmv")
    for path in (long_sound, tmp_path / "a.wmv"):
        assert list(read_frames(path))[-1].end == pytest.approx(4, abs=0.1)


def test_a_frame_that_is_held_is_not_taken_for_the_end(video, tmp_path):
    (tmp_path / "videos").mkdir()
    ffmpeg("-i", video, "-vf", "select='not(between(t,3,8))'", tmp_path / "videos/a.mkv")
    clips = write_clips(tmp_path / "a.csv", [("one", "a", 1, 5), ("two", "a", 4, 6)])
    assert download_clips(clips, tmp_path / "out", from_=tmp_path / "videos").counts.keys() <= {"done", "failed"}


def test_gifs_play_at_a_browsers_pace(tmp_path):
    delays = {"uneven": [100, 500, 40, 1000, 60, 1300], "zero": [0, 10] * 10, "still": [0], "held": [3000]}
    for name in delays:
        gif(tmp_path / f"gifs/{name}.gif", delays[name][:12])
    gif(tmp_path / "gifs/dot.GIF", [100], size=(1, 1))
    assert shown(tmp_path / "gifs/zero.gif", [0.05, 0.15, 0.25, 1.15]) == [0, 1, 2, 11]
    store = features(tmp_path / "gifs", tmp_path / "store", streams="motion", views="all", workers=1).store
    seconds = {name: len(store.clip(name)) for name in store.clip_ids}
    assert seconds == {"dot": 1, "held": 3, "still": 1, "uneven": 3, "zero": 1}
    assert np.isfinite(store.vectors()).all()


def test_gifs_are_cut_within_their_frames(tmp_path):
    gif(tmp_path / "gifs/uneven.gif", [100, 500, 40, 1000, 60, 1300])
    gif(tmp_path / "gifs/zero.gif", [0, 10] * 6)
    gif(tmp_path / "gifs/still.gif", [0])
    gif(tmp_path / "gifs/held.gif", [3000])
    (tmp_path / "gifs/text.gif").write_text("<html>")
    spans = [("uneven", 0.3, 2.5), ("zero", None, None), ("still", None, None), ("held", 1.25, 9), ("text", 0, 1)]
    clips = write_clips(tmp_path / "a.csv", [(name, f"{name}.gif", start, end) for name, start, end in spans])
    fetched = download_clips(clips, tmp_path / "out", from_=tmp_path / "gifs")
    assert [entry.state for entry in fetched.entries] == ["done", "done", "done", "shortened", "failed"]
    assert shown(fetched.files["uneven"], [0.01, 0.29, 0.31, 0.35, 1.35, 2.19]) == [1, 1, 2, 3, 4, 5]
    assert shown(fetched.files["zero"], [0.05, 0.15, 1.15]) == [0, 1, 11]


def test_a_gif_that_is_cut_off_is_named_and_one_with_more_after_it_is_read(tmp_path):
    whole = gif(tmp_path / "gifs/padded.gif", [500] * 4).read_bytes()
    (tmp_path / "gifs/padded.gif").write_bytes(whole + b"<html>, and more!")
    (tmp_path / "gifs/cut.gif").write_bytes(whole[:-9])
    stored = features(tmp_path / "gifs", tmp_path / "store", streams="motion", workers=1)
    assert len(stored.store.clip("padded")) == 2 and stored.broken["cut"].endswith("is cut short")
    clips = write_clips(tmp_path / "a.csv", [(name, name, 0, 2) for name in ("padded", "cut")])
    fetched = download_clips(clips, tmp_path / "out", from_=tmp_path / "gifs")
    assert [entry.state for entry in fetched.entries] == ["done", "failed"]
