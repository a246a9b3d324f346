"""Which annotated clips `only_clips` takes for present."""

import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from filming import drifting, film

import adverb_mining
from adverb_mining.baseline.clip_features import FeatureLoader
from adverb_mining.baseline.stores import RunStores


def test_the_missing_clips_are_counted(sample_dataset, tmp_path, cli):
    folder = shutil.copytree(sample_dataset, tmp_path / "out")
    clips = pd.read_parquet(folder / "annotations/vatex.parquet").clip_id.unique()
    (tmp_path / "clips").mkdir()
    for clip in [*clips[20:], "not annotated"]:
        (tmp_path / "clips" / f"{clip}.mp4").write_text("video")
    assert "vatex: 20 annotated clips are missing" in cli("split", folder, "--only-clips", tmp_path / "clips")
    elsewhere = adverb_mining.split(folder, tmp_path / "elsewhere", only_clips=tmp_path / "clips")
    assert elsewhere.corpora["vatex"]["missing_clips"] == 20


def test_paths_go_from_captions_to_files_and_their_features(tmp_path, caplog):
    videos = tmp_path / "videos"
    for seconds, place in enumerate(["take1.mp4", "day2/take1.mp4", "day2/take2.mp4"], 1):
        film(videos / place, drifting(0.1, 0, seconds), seconds, rate=4)
    (videos / "notes.txt").write_text("mine")
    (videos / ".DS_Store").write_text("hidden")
    lines = ["video,caption"]
    for name in ("take1.mp4", "day2\\take1.mp4", "day2/take2.mp4", "day3/take2.mp4"):
        lines += [f"{name},A man walks slowly.", f"{name},A man runs quickly."]
    (tmp_path / "captions.csv").write_text("\n".join(lines))
    for _ in range(2):
        stored = adverb_mining.features(videos, videos / "store", streams="motion", workers=1)
    assert stored.store.clip_ids == ["day2/take1", "take1", "take2"]
    assert list(stored.passed_over) == ["notes.txt"] and "passed over notes.txt" in caplog.text
    for present in (videos, stored.folder):
        built = adverb_mining.build(tmp_path / "captions.csv", tmp_path / "out", min_rows=1, only_clips=present)
        assert built.corpora["captions"]["missing_clips"] == 1
    rows = pq.read_table(tmp_path / "out/annotations/captions.parquet")
    clips = FeatureLoader(RunStores.open(stored.folder)).of_rows(rows, "test")
    lengths = dict(zip(rows["clip_id"].to_pylist(), clips.lengths, strict=True))
    assert lengths == {"take1.mp4": 1, "day2\\take1.mp4": 2, "day2/take2.mp4": 3}


def test_a_tie_is_refused(sample_dataset, tmp_path):
    clip = pd.read_parquet(sample_dataset / "annotations/vatex.parquet").clip_id[0]
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        np.save(tmp_path / folder / f"{clip}.npy", np.full((1, 2), ord(folder)))
        (tmp_path / folder / f"{clip}.mp4").write_text(folder)
    store = adverb_mining.import_features(tmp_path, tmp_path / "store").store
    assert list(store.find([f"D:\\b\\{clip}.mp4"]).values()) == [f"b/{clip}"]
    for present in (tmp_path, store.folder):
        with pytest.raises(adverb_mining.InputError, match=f"a/{clip}.*b/{clip}"):
            adverb_mining.split(sample_dataset, tmp_path / "out", only_clips=present)
