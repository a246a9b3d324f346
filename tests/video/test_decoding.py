import shutil
import subprocess

import cv2
import numpy as np
import pytest
from filming import drifting, film
from needs import need

from adverb_mining.video.broken_clip import BrokenClip
from adverb_mining.video.decoding import read_frames
from adverb_mining.video.descriptor import COLUMNS
from adverb_mining.video.extraction import ExtractionJob, extract
from adverb_mining.video.store_files import VIEWS

RIGHT_AND_DOWN = [COLUMNS.index("right_mean"), COLUMNS.index("down_mean")]
SCENE = drifting(0.2, -0.1)


def vectors(path):
    return extract(ExtractionJob(("motion",), VIEWS, None, 0), "clip", path).vectors


def velocities(path):
    return np.sinh(2 * vectors(path)["plain"][:, RIGHT_AND_DOWN]) * 0.05


def ffmpeg(*words):
    need(shutil.which("ffmpeg"), "needs ffmpeg")
    return subprocess.run(["ffmpeg", "-v", "error", *map(str, words)], check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return film(tmp_path_factory.mktemp("clips") / "clip.mp4", SCENE, movflags="faststart")


def test_a_variable_frame_rate_gives_the_same_velocities(clip, tmp_path):
    times = np.concatenate([np.arange(0, 0.7, 1 / 60), np.arange(0.7, 1.5, 1 / 8), np.arange(1.55, 2, 1 / 24)])
    assert velocities(film(tmp_path / "a.mp4", SCENE, times=times)) == pytest.approx(velocities(clip), abs=0.025)


def test_a_frame_that_is_held_counts_for_its_time(tmp_path):
    times = np.concatenate([np.arange(0, 1, 1 / 24), np.arange(4, 5, 1 / 24)])
    measured = velocities(film(tmp_path / "a.mp4", lambda time: SCENE(time if time < 1 else time - 3), times=times))
    assert measured[:, 0] == pytest.approx([0.18, 0, 0, 0, 0.18], abs=0.03)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_phone_video_is_turned_as_ffmpeg_shows_it(tmp_path, degrees, mirrored):
    path = film(tmp_path / "a.mp4", SCENE, seconds=0.1, turned=(degrees, mirrored))
    frame = next(read_frames(path))
    assert (frame.geometry.width, frame.geometry.height) == ((96, 128) if degrees % 180 else (128, 96))
    ours = frame.picture(int(frame.geometry.width), int(frame.geometry.height), "gray")
    shown = np.frombuffer(ffmpeg("-i", path, "-frames:v", 1, "-f", "rawvideo", "-pix_fmt", "gray", "-"), np.uint8)
    assert np.abs(ours.ravel().astype(int) - shown).mean() < 6


def test_up_is_up_in_phone_video(clip, tmp_path):
    path = film(tmp_path / "a.mp4", lambda time: np.rot90(SCENE(time)), turned=(-90, False))
    assert velocities(path) == pytest.approx(velocities(clip), abs=0.02)


def test_oblong_pixels_are_made_square(clip, tmp_path):
    path = film(tmp_path / "a.mp4", lambda time: cv2.resize(SCENE(time), (64, 96)), pixel_aspect=2)
    assert velocities(path) == pytest.approx(velocities(clip), abs=0.02)


@pytest.mark.parametrize(("seconds", "rows"), [(0.01, 1), (0.3, 1), (1.4, 1), (1.6, 2), (3, 3), (4.04, 4), (4.96, 5)])
def test_a_clip_has_a_row_for_each_second_and_never_none(tmp_path, seconds, rows):
    views = vectors(film(tmp_path / "a.mp4", drifting(0.1, 0, seconds, size=(48, 48)), seconds))
    expected = dict.fromkeys(VIEWS, rows) | {"fast": (rows + 1) // 2}
    assert views.keys() == expected.keys()
    for view, values in views.items():
        assert values.shape == (expected[view], len(COLUMNS))


def test_a_clip_under_a_second_keeps_its_speed(clip, tmp_path):
    assert velocities(film(tmp_path / "a.mp4", SCENE, 0.3))[0] == pytest.approx(velocities(clip)[0], abs=0.02)


@pytest.mark.parametrize("size", [(2, 2), (16, 200), (200, 16)])
def test_tiny_and_narrow_pictures_work(tmp_path, size):
    assert len(velocities(film(tmp_path / "a.mp4", lambda time: cv2.resize(SCENE(time), size), 1))) == 1


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.webm", "-c:v libvpx -b:v 1M -deadline realtime"),
        ("a.avi", "-c:v mpeg4 -q:v 2 -bf 2"),
        ("b-frames.avi", "-c copy"),
        ("a.ts", "-c copy -output_ts_offset 500"),
        ("a.flv", "-c copy"),
        ("a.wmv", "-q:v 2"),
        ("a.mpg", "-q:v 2"),
        ("late.mkv", "-c copy -output_ts_offset 30"),
        ("ten-bit.mov", "-pix_fmt yuv422p10le -c:v prores"),
        ("long-sound.mkv", "-f lavfi -i sine=d=5 -c:v copy -c:a flac"),
        ("long-sound.mp4", "-f lavfi -i sine=d=5 -c:v copy"),
        ("fragments.mp4", "-c copy -movflags frag_keyframe+empty_moov"),
        ("odd title.mp4", "-c copy -metadata title=caf\udce9 -metadata:s:v title=caf\udce9"),
        ("odd title.mkv", "-c copy -metadata title=caf\udce9 -metadata:s:v title=caf\udce9"),
    ],
)
def test_other_formats_give_the_same_velocities(clip, tmp_path, name, options):
    ffmpeg("-i", clip, *options.split(), tmp_path / name)
    assert velocities(tmp_path / name) == pytest.approx(velocities(clip), abs=0.025)


def test_a_cut_that_kept_hidden_frames_has_its_shown_length(clip, tmp_path):
    ffmpeg("-ss", 1, "-i", clip, "-c", "copy", tmp_path / "a.mp4")
    assert len(velocities(tmp_path / "a.mp4")) == 1


def test_joined_recordings_whose_clocks_restart_follow_each_other(clip, tmp_path):
    recording = ffmpeg("-i", clip, "-c", "copy", "-f", "mpegts", "-")
    assert len(velocities(recording * 2)) == 4


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_any_damage_gives_frames_in_order_or_a_broken_clip(tmp_path, suffix):
    whole = np.fromfile(film(tmp_path / f"a{suffix}", drifting(0.1, 0, size=(32, 32)), 0.3), np.uint8)
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(100):
        damaged = whole.copy()
        damaged[rng.integers(len(whole), size=4)] = rng.integers(256, size=4)
        try:
            outcomes.add(all(frame.start < frame.end for frame in read_frames(damaged.tobytes())))
        except BrokenClip:
            outcomes.add("broken")
    assert outcomes == {True, "broken"}


def test_bytes_decode_as_the_file_does(clip):
    assert np.array_equal(velocities(clip.read_bytes()), velocities(clip))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
@pytest.mark.parametrize("kept", [0.01, 0.3, 0.6])
def test_a_download_that_stopped_is_broken(tmp_path, suffix, kept):
    options = {"movflags": "faststart"} if suffix == ".mp4" else {}
    whole = film(tmp_path / f"a{suffix}", drifting(0.1, 0, 4), 4, **options).read_bytes()
    with pytest.raises(BrokenClip):
        vectors(whole[: int(len(whole) * kept)])


def test_what_is_not_a_clip_is_broken(clip, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "sound.mp4")
    (tmp_path / "page.mp4").write_text("<html>Sign in</html>")
    shutil.copy(clip, tmp_path)
    (tmp_path / "playlist.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    film(tmp_path / "day.mp4", SCENE, times=[0, 4000, 8000])
    film(tmp_path / "thread.mp4", lambda time: cv2.resize(SCENE(time), (400, 2)), 0.1)
    faults = {
        "sound": "has no video stream",
        "page": "cannot be decoded",
        "playlist": "cannot be decoded",
        "absent": "No such file",
        "day": "limit of 2 hours",
        "thread": "times as wide",
    }
    for name, fault in faults.items():
        with pytest.raises(BrokenClip, match=fault):
            vectors(tmp_path / f"{name}.mp4")
