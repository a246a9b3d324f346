"""A row gets the vectors of its own clip, or none."""

import shutil

import numpy as np
import pytest
from filming import drifting, film

import adverb_mining

YOUTUBE = "dQw4w9WgXcQ"


def imported(tmp_path, **values):
    """Import a folder of only these files, with `__` for a slash."""
    shutil.rmtree(tmp_path / "arrays", ignore_errors=True)
    for place, value in values.items():
        path = tmp_path / "arrays" / f"{place.replace('__', '/')}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.full((1, 1), value))
    return adverb_mining.import_features(tmp_path / "arrays", tmp_path / "store")


def values_of(stored):
    return {clip_id: stored.store.clip(clip_id).item() for clip_id in stored.store.clip_ids}


@pytest.fixture
def extract(tmp_path):
    """Leave only these videos in the folder, each of its number of seconds, and return each stored clip's seconds."""

    def run(videos):
        shutil.rmtree(tmp_path / "videos", ignore_errors=True)
        for place, seconds in videos.items():
            film(tmp_path / "videos" / place, drifting(0.1, 0, seconds), seconds, rate=4)
        store = adverb_mining.features(tmp_path / "videos", tmp_path / "store", streams="motion", workers=1).store
        return {clip_id: len(store.clip(clip_id)) for clip_id in store.clip_ids}

    return run


def test_ids_that_differ_at_all_are_other_clips(tmp_path):
    store = imported(tmp_path, take=1, v_walk=2, day1__talk=3, **{YOUTUBE: 4}).store
    others = ["Take", "Take.mp4", "v_take", "walk", "kitchen/take", "take_0_5", "take.mp4#t=0,5", "day2/talk.mp4"]
    others += [f"v_{YOUTUBE}", f"flipped/{YOUTUBE}", f"https://youtu.be/{YOUTUBE}?t=30", "https://a.org/take.mp4?t=30"]
    for name in others:
        assert store.find([name]) == {}
    assert store.find([YOUTUBE, f"flipped/{YOUTUBE}.mp4"]) == {YOUTUBE: YOUTUBE}


def test_what_was_asked_before_changes_no_answer(tmp_path):
    store = imported(tmp_path, talk=1).store
    for _ in range(2):
        assert store.find(["day1/talk.mp4"]) == {"day1/talk.mp4": "talk"}
        assert store.find(["day1/talk.mp4", "day2/talk.mp4"]) == {}
        assert "day1/talk.mp4" not in store


@pytest.mark.parametrize("has_paths", [True, False])
def test_a_namesake_that_comes_later_ends_the_bare_id(tmp_path, has_paths):
    store = imported(tmp_path, day1__take1=1).store
    if not has_paths:  # as the first release wrote it
        adverb_mining.write_store(store.folder, [("take1", {"plain": np.ones((1, 1))})], store.streams, store.record)
    stored = imported(tmp_path, day1__take1=1, day2__take1=2)
    assert (values_of(stored), stored.removed) == ({"day1/take1": 1, "day2/take1": 2}, ["take1"])
    assert stored.store.find(["take1"]) == {}
    assert values_of(imported(tmp_path, day1__take1=3)) == {"day1/take1": 3, "day2/take1": 2}


def test_a_clip_whose_video_is_gone_is_not_replaced_by_a_namesake(extract):
    assert extract({"day1/take1.mp4": 1}) == {"take1": 1}
    assert extract({"moved/take1.mp4": 1}) == {"take1": 1}
    assert extract({"day2/take1.mp4": 2}) == {"day2/take1": 2, "moved/take1": 1}
    assert extract({"take1.mp4": 3}) == {"day2/take1": 2, "moved/take1": 1, "take1": 3}
    assert extract({"day2/take1.mp4": 4}) == {"day2/take1": 4, "moved/take1": 1, "take1": 3}
