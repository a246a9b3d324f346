import copy
import pickle

import numpy as np
import pytest

from adverb_mining import InputError, write_store


def write(folder, clip_ids):
    clips = [(clip_id, {"plain": np.full((50, 100), ord(clip_id))}) for clip_id in clip_ids]
    return write_store(folder, clips, {"motion": 100}, {"note": "long " * 1000})


def test_a_store_pickles_as_its_absolute_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = write("store", "ab")
    monkeypatch.chdir(tmp_path.parent)
    pickled = pickle.dumps(store)
    assert len(pickled) < 500

    unpickled = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    assert unpickled.folder == tmp_path / "store"
    assert len(unpickled) == 2
    assert np.array_equal(unpickled.clip("b"), store.clip("b"))
    assert not hasattr(unpickled, "anything")


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_shares_the_vectors_and_outlives_the_folder(tmp_path, copier):
    store = write(tmp_path, "ab")
    write(tmp_path, "ba")
    assert np.shares_memory(copier(store).vectors(), store.vectors())


def test_a_store_that_was_written_again_is_refused_on_use(tmp_path):
    pickled = pickle.dumps(write(tmp_path, "ab"))
    write(tmp_path, "ba")
    unpickled = pickle.loads(pickled)  # a spawned worker has no way yet to report an error
    for _ in range(2):
        with pytest.raises(InputError, match="written again"):
            unpickled.vectors()


def test_the_same_vectors_may_be_written_again(tmp_path):
    pickled = pickle.dumps(write(tmp_path, "ab"))
    write(tmp_path, "ab")
    assert (pickle.loads(pickled).clip("b") == ord("b")).all()
