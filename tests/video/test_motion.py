import shutil

import numpy as np
import pytest
from filming import drifting, film, scene
from needs import need

import adverb_mining
from adverb_mining.video.descriptor import COLUMNS
from adverb_mining.video.extraction import ExtractionJob, extract
from adverb_mining.video.store_files import VIEWS
from benchmarks.features import compare_copies

JOB = ExtractionJob(("motion",), VIEWS, None, 0)


@pytest.fixture
def motion(tmp_path):
    """Film a scene, and return each view's columns by name."""

    def run(picture, **filming):
        vectors = extract(JOB, "clip", film(tmp_path / "clip.mp4", picture, **filming)).vectors
        return {view: dict(zip(COLUMNS, rows.T, strict=True)) for view, rows in vectors.items()}

    return run


def velocity(columns, *names):
    return [np.sinh(2 * columns[f"{name}_mean"]).mean() * 0.05 for name in names or ("right", "down")]


@pytest.mark.parametrize("blank", [False, True])
@pytest.mark.parametrize("true", [(0.1, 0), (-0.3, 0), (0, -0.3), (0.2, 0.2)])
def test_velocity_is_measured_and_no_view_changes_it(motion, true, blank):
    views = motion(drifting(*true, blank=blank))
    for view in ("plain", "weak", "strong"):
        assert velocity(views[view]) == pytest.approx(true, rel=0.3, abs=0.02)
    assert velocity(views["fast"]) == pytest.approx(np.multiply(2, velocity(views["plain"])), rel=0.1, abs=0.02)
    assert not np.array_equal(views["weak"]["area_mean"], views["strong"]["area_mean"])


@pytest.mark.parametrize(("size", "rate"), [((48, 48), 10), ((360, 640), 30), ((160, 90), 60)])
def test_size_and_frame_rate_do_not_change_speed(motion, size, rate):
    assert velocity(motion(drifting(0, -0.3, size=size), rate=rate)["plain"]) == pytest.approx((0, -0.26), abs=0.05)


def test_the_columns_are_named_at_the_top_level():
    assert adverb_mining.MOTION_COLUMNS is COLUMNS
    assert len(set(COLUMNS)) == 136


def test_direction_lands_in_its_bin(motion):
    for degrees, true in {0: (0.3, 0), 90: (0, -0.3), 225: (-0.2, 0.2)}.items():
        columns = motion(drifting(*true))["plain"]
        strongest = max((name for name in COLUMNS if "towards" in name), key=lambda name: columns[name].mean())
        assert strongest.endswith(f"_{degrees}")


def test_a_pan_is_put_down_to_the_camera(motion):
    columns = motion(scene(lambda time: (0.2 * time - 0.2, 0), camera=lambda time: (0.2 * time, 0)))["plain"]
    assert velocity(columns, "camera_right", "camera_down", "right") == pytest.approx((0.2, 0, 0), abs=0.02)


def test_steady_motion_differs_from_swinging_and_from_pausing(motion):
    steady = motion(drifting(0.3, 0))["plain"]
    swinging = motion(scene(lambda time: (0.04 * np.sin(4 * np.pi * time), 0)))["plain"]
    pausing = motion(scene(lambda time: (0.6 * (min(time % 1, 0.5) + time // 1 / 2) - 0.3, 0)))["plain"]
    assert steady["straightness"].min() > 1.8 and swinging["straightness"].max() < 0.4
    assert swinging["right_2hz"].min() > 3 * max(swinging["right_1hz"].max(), steady["right_2hz"].max())
    assert pausing["pauses"].min() > 0.6 and steady["pauses"].max() < 0.1


def test_stillness_is_zero_and_a_cut_is_not_motion(motion):
    first_shot = drifting(0, 0)(0)
    second_shot = drifting(0, 0, seed=5)(0)
    columns = motion(lambda time: second_shot if time > 0.7 else first_shot)["plain"]
    assert np.abs(columns["speed_most"]).max() < 0.05


def test_values_stay_near_unit_scale_on_noise(motion):
    rng = np.random.default_rng(0)
    values = np.array(list(motion(lambda _: rng.integers(100, 140, (64, 64, 3), np.uint8))["fast"].values()))
    assert np.abs(values).max() < 5


def test_real_clips_differ_from_sped_up_and_reversed_copies(shared, tmp_path):
    need(shutil.which("ffmpeg"), "needs ffmpeg")
    videos = sorted((shared / "data" / "videos").glob("*.mp4"))
    assert len(videos) == 2
    for video in videos:
        figures = compare_copies(video, tmp_path / video.stem)
        assert figures["doubled: amount over the original's"] > 1.5
        assert figures["control: amount over the original's"] < 1.15
        assert figures["reversed: correlation of direction"] < -0.7
        assert figures["control: correlation of direction"] > 0.9
        assert figures["fast view: distance from the doubled copy"] < 0.75 * figures["doubled: distance"]
