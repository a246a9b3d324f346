import numpy as np
import pytest

import adverb_mining
from adverb_mining.errors import InputError, OutputError
from adverb_mining.video.store import open_store


def values(*shape, seed=0):
    return np.random.default_rng(seed).random(shape, np.float32)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


def test_the_authors_files_come_through_exactly(cli, files, tmp_path):
    rgb = values(10, 1024)
    flow = values(9, 1024, seed=1)
    for clip_id in ("-a_b_000010_000020", "v_x.y_3_12"):
        np.savez(files / f"{clip_id}_rgb.npz", rgb)
        np.savez_compressed(files / f"{clip_id}_flow.npz", flow)
    (files / "._junk_rgb.npz").write_text("macOS")
    assert "2 imported" in cli("import-features", files, "--out", tmp_path / "store")
    store = open_store(tmp_path / "store")
    assert list(store.streams.items()) == [("appearance", 1024), ("motion", 1024)]
    assert store.clip_ids == ["-a_b_000010_000020", "v_x.y_3_12"]
    assert np.array_equal(store.clip("v_x.y_3_12"), np.hstack([rgb[:9], flow]))
    only = adverb_mining.import_features(files, tmp_path / "rgb", streams="appearance").store
    assert np.array_equal(only.clip("v_x.y_3_12"), rgb)


@pytest.mark.parametrize("shape", [(4, 3, 6), (4, 3, 1, 1, 6), (4, 3, 6, 1, 1)])
def test_an_extra_axis_is_averaged_or_cut(files, tmp_path, shape):
    array = values(4, 3, 6)
    np.savez(files / "a_rgb.npz", array.reshape(shape))
    assert np.allclose(adverb_mining.import_features(files, tmp_path / "mean").store.clip("a"), array.mean(axis=1))
    first = adverb_mining.import_features(files, tmp_path / "first", extra_axis="first")
    assert np.array_equal(first.store.clip("a"), array[:, 0])


def test_a_file_for_each_clip_however_it_was_saved(files, tmp_path):
    array = np.arange(12).reshape(3, 4)
    (files / "deeper").mkdir()
    saved = {
        "half": array.astype(np.float16),
        "deeper/double": array.astype(">f8"),
        "water_flow": np.asfortranarray(array),
        "a%2Fb": array,
    }
    for name, content in (saved | {"pooled": array[0]}).items():
        np.save(files / f"{name}.npy", content)
    np.savez(files / "named.npz", features=array)
    store = adverb_mining.import_features(files, files / "store").store
    assert store.streams == {"features": 4} and store.clip("pooled").tolist() == [[0, 1, 2, 3]]
    assert all(np.array_equal(store.clip(name), array) for name in ("half", "double", "water_flow", "a/b", "named"))
    assert adverb_mining.import_features(files, files / "store").store.clip_ids == store.clip_ids


def test_bad_files_are_named_and_the_rest_is_imported(files, tmp_path):
    for number in range(3):
        np.save(files / f"sound{number}.npy", values(2, 4))
    np.save(files / "a-transposed.npy", values(4, 2))
    np.save(files / "pickled.npy", np.array([{"a": 1}]))
    np.save(files / "words.npy", np.array(["a"]))
    np.save(files / "nan.npy", np.full((2, 4), np.nan))
    np.save(files / "huge-values.npy", np.full((2, 4), 1e300))
    np.save(files / "none.npy", values(0, 4))
    np.savez(files / "several.npz", one=values(2, 4), other=values(2, 4))
    (files / "cut.npy").write_bytes((files / "sound0.npy").read_bytes()[:-3])
    (files / "empty.npz").touch()
    with (files / "vast.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**12, 4)})
    result = adverb_mining.import_features(files, tmp_path / "store")
    assert result.store.clip_ids == ["sound0", "sound1", "sound2"]
    faults = {
        "a-transposed": "has 2 values a second, and other clips have 4",
        "pickled": "pickled objects",
        "words": "does not hold numbers",
        "nan": "not finite",
        "huge-values": "not finite",
        "none": "holds no vector",
        "several": "none is named arr_0",
        "cut": "not a whole NumPy file",
        "empty": "not a whole NumPy file",
        "vast": "larger than the limit",
    }
    assert result.broken.keys() == faults.keys()
    for clip_id, fault in faults.items():
        assert fault in result.broken[clip_id] and str(files / clip_id) in result.broken[clip_id]


def test_any_damage_to_a_file_is_reported_and_never_crashes(files, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(20):
        np.save(files / f"0-sound{number}.npy", values(2, 4))
    for save, suffix in ((np.save, "npy"), (np.savez_compressed, "npz")):
        save(tmp_path / f"whole.{suffix}", values(2, 4))
        for number in range(200):
            damaged = bytearray((tmp_path / f"whole.{suffix}").read_bytes())
            damaged[rng.integers(len(damaged))] = rng.integers(256)
            (files / f"{suffix}{number}.{suffix}").write_bytes(damaged)
    result = adverb_mining.import_features(files, tmp_path / "store")
    assert len(result.broken) > 100 and len(result.broken) + len(result.store) == 420


def test_a_clip_needs_both_streams(files, tmp_path):
    for name in ("a_rgb", "a_flow", "b_rgb"):
        np.save(files / f"{name}.npy", values(2, 4))
    result = adverb_mining.import_features(files, tmp_path / "store")
    assert result.store.clip_ids == ["a"] and "has no _flow file" in result.broken["b"]


def test_folders_add_up_in_one_store_if_they_agree(tmp_path):
    for folder, name, array in [("1", "b", (2, 4)), ("2", "a", (3, 4)), ("3", "b", (5, 4)), ("4", "c", (2, 8))]:
        (tmp_path / folder).mkdir()
        np.save(tmp_path / folder / f"{name}.npy", values(*array))
    for folder in "123":
        store = adverb_mining.import_features(tmp_path / folder, tmp_path / "store").store
    assert store.clip_ids == ["a", "b"] and store.spans("ab")[1].tolist() == [3, 5]
    with pytest.raises(OutputError, match="features 4, not features 8"):
        adverb_mining.import_features(tmp_path / "4", tmp_path / "store")
    with pytest.raises(InputError, match="two different files are for one clip"):
        adverb_mining.import_features([tmp_path / "1", tmp_path / "3"], tmp_path / "store")
    with pytest.raises(InputError, match="is a feature store already"):
        adverb_mining.import_features(tmp_path / "store", tmp_path / "other")


def test_nothing_to_import_is_an_error(cli, files, tmp_path):
    assert "has no .npz or .npy file" in cli("import-features", files, "--out", tmp_path / "store", code=1)
    (files / "a.npy").write_text("1,2,3")
    assert "is also the input" in cli("import-features", files, "--out", files, code=1)
    assert "unpack any archive" in cli("import-features", files / "a.npy", "--out", tmp_path / "store", code=1)
    assert "a.npy: is not a whole NumPy file" in cli("import-features", files, "--out", tmp_path / "store", code=1)
    assert not (tmp_path / "store" / "manifest.json").exists()
