"""Which annotated clips `only_clips` takes for present."""

import shutil

import pandas as pd

import adverb_mining


def test_the_missing_clips_are_counted(sample_dataset, tmp_path, cli):
    folder = shutil.copytree(sample_dataset, tmp_path / "out")
    clips = pd.read_parquet(folder / "annotations/vatex.parquet").clip_id.unique()
    (tmp_path / "clips").mkdir()
    for clip in [*clips[20:], "not annotated"]:
        (tmp_path / "clips" / f"{clip}.mp4").write_text("video")
    assert "vatex: 20 annotated clips are missing" in cli("split", folder, "--only-clips", tmp_path / "clips")
    elsewhere = adverb_mining.split(folder, tmp_path / "elsewhere", only_clips=tmp_path / "clips")
    assert elsewhere.corpora["vatex"]["missing_clips"] == 20
