import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adverb_mining.errors import InputError
from adverb_mining.video.store import is_store, open_store, write_store

STREAMS = {"appearance": 2, "motion": 1}


def clip(seconds, value=0.0):
    return {"plain": np.full((seconds, 3), value)}


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.dictionaries(st.text(max_size=6), st.integers(1, 400), min_size=1, max_size=6))
def test_any_clips_come_back_with_no_padding(tmp_path_factory, lengths):
    folder = tmp_path_factory.mktemp("store")
    rng = np.random.default_rng(0)
    clips = {
        clip_id: {"plain": rng.random((n, 3), np.float32), "fast": rng.random(((n + 1) // 2, 3), np.float32)}
        for clip_id, n in lengths.items()
    }
    write_store(folder, clips.items(), STREAMS, {"by": "a test"})
    store = open_store(folder)
    assert (store.clip_ids, store.views, store.width) == (list(clips), ["plain", "fast"], 3)
    assert store.record == {"by": "a test"}
    assert np.load(folder / "plain.npy").shape == (sum(lengths.values()), 3)
    assert (folder / "plain.npy").stat().st_size == 128 + 12 * sum(lengths.values())
    for view in store.views:
        for clip_id, start, length in zip(reversed(clips), *store.spans(reversed(clips), view), strict=True):
            assert np.array_equal(store.vectors(view)[start : start + length], clips[clip_id][view])


def test_an_open_store_is_read_only_and_outlives_a_rewrite(tmp_path):
    store = write_store(tmp_path, [("a", clip(2, 1))], STREAMS, {})
    assert isinstance(store.vectors(), np.memmap) and not store.vectors().flags.writeable
    write_store(tmp_path, [("b", clip(5, 2))], STREAMS, {})
    assert store.clip("a").tolist() == [[1] * 3] * 2
    assert "b" not in store and open_store(tmp_path).clip_ids == ["b"]


@pytest.mark.parametrize(
    ("clips", "message"),
    [
        ([], "no clip to store"),
        ([("a", clip(1)), ("a", clip(1))], "given twice"),
        ([("a", clip(0))], "has the shape"),
        ([("a", {"plain": np.zeros((2, 4))})], "has the shape"),
        ([("a", clip(1)), ("b", {"weak": np.zeros((1, 3))})], "has the views"),
    ],
)
def test_a_bad_write_leaves_the_earlier_store(tmp_path, clips, message):
    write_store(tmp_path, [("earlier", clip(1))], STREAMS, {})
    with pytest.raises(InputError, match=message):
        write_store(tmp_path, clips, STREAMS, {})
    assert open_store(tmp_path).clip_ids == ["earlier"]


def test_what_is_missing_is_named(tmp_path):
    assert not is_store(tmp_path)
    with pytest.raises(InputError, match="not a feature store"):
        open_store(tmp_path)
    store = write_store(tmp_path, [("a", clip(1))], STREAMS, {})
    assert is_store(tmp_path)
    with pytest.raises(InputError, match="has no clip 'b'"):
        store.spans(["a", "b"])
    with pytest.raises(InputError, match='`views="weak"`'):
        store.vectors("weak")


@pytest.mark.parametrize("name", ["plain.npy", "index.json"])
@pytest.mark.parametrize("kept", [0, 0.9])
def test_a_store_that_was_half_copied_is_refused(tmp_path, name, kept):
    write_store(tmp_path, [("a", clip(50))], STREAMS, {})
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(InputError, match="damaged"):
        open_store(tmp_path)


def test_a_later_format_is_refused(tmp_path):
    write_store(tmp_path, [("a", clip(1))], STREAMS, {})
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="later version"):
        open_store(tmp_path)
