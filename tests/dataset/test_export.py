import shutil

import pandas as pd
import pytest
from inputs import contents, made_up, write_table

import adverb_mining
from adverb_mining import InputError, OutputError


def stored(dataset, part, name="vatex-seen-10pct"):
    return pd.read_parquet(dataset / f"splits/{name}/{part}.parquet")


def load(folder, config, cache):
    import datasets

    return datasets.load_dataset(str(folder), config, cache_dir=str(cache))


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)


@pytest.fixture(scope="module")
def exported(sample_dataset, tmp_path_factory):
    return adverb_mining.export(sample_dataset, tmp_path_factory.mktemp("export")).folder


def test_datasets_opens_it_with_class_labels(exported, sample_dataset, tmp_path):
    loaded = load(exported, "vatex-seen-10pct", tmp_path)
    assert list(loaded) == ["train", "validation", "unlabelled", "test"]
    for column in ("clustered_action", "clustered_adverb"):
        names = loaded["test"].features[column].int2str(list(loaded["test"][column]))
        assert names == stored(sample_dataset, "test")[column].tolist()
    assert {
        value for column in ("clustered_adverb", "adverb", "caption") for value in loaded["unlabelled"][column]
    } == {None}
    assert list(load(exported, None, tmp_path)) == ["train", "validation", "test"]
    assert load(exported, "msr-vtt-annotations", tmp_path)["annotations"].num_rows > 100
    assert "model-written" in (exported / "README.md").read_text()


def test_croissant_yields_the_records(exported, sample_dataset):
    import mlcroissant

    described = mlcroissant.Dataset(exported / "croissant.json")
    names = {row["clustered_adverb/id"]: row["clustered_adverb/name"] for row in described.records("clustered_adverb")}
    records = pd.DataFrame(described.records("vatex-seen-10pct_test")).rename(columns=lambda name: name.split("/")[1])
    expected = stored(sample_dataset, "test")
    assert records.caption.str.decode("utf-8").tolist() == expected.caption.tolist()
    assert records.clustered_adverb.map(names).tolist() == expected.clustered_adverb.tolist()
    assert len(list(described.records("vatex-seen-10pct_unlabelled"))) == len(stored(sample_dataset, "unlabelled"))


def test_a_second_export_is_not_hidden_by_the_cache(sample_dataset, tmp_path):
    dataset = shutil.copytree(sample_dataset, tmp_path / "dataset")
    for seed in (0, 1):
        adverb_mining.split(dataset, seed=seed)
        adverb_mining.export(dataset, tmp_path / "hf")
        loaded = load(tmp_path / "hf", "vatex-seen-10pct", tmp_path / "cache")
        assert list(loaded["train"]["row_id"]) == stored(dataset, "train").row_id.tolist()
    assert len(list((tmp_path / "hf/data/vatex-seen-10pct").iterdir())) == 4


def test_the_csv_layout_has_what_the_authors_loader_reads(tmp_path, cli):
    rows = [(f"-{clip}", f"=1+1 {caption}") for clip, caption in made_up(300)]
    cli("build", write_table(tmp_path / "t.csv", rows), "--out", tmp_path / "out")
    cli("export", tmp_path / "out", "--format", "csv", "--out", tmp_path / "csv")
    train, unlabelled, antonyms = (
        pd.read_csv(tmp_path / f"csv/t-seen-20pct/{name}.csv") for name in ("train", "unlabelled", "antonyms")
    )
    assert train.clip_id.tolist() == stored(tmp_path / "out", "train", "t-seen-20pct").clip_id.tolist()
    assert train.caption.str.startswith("'=").all()
    assert "start_time" not in train
    assert unlabelled[["clustered_adverb", "adverb", "caption"]].isna().all(axis=None)
    assert dict(antonyms.to_numpy()) == {
        "slowly": "quickly",
        "quickly": "slowly",
        "gently": "firmly",
        "firmly": "gently",
    }


def test_export_harms_neither_the_dataset_nor_a_readme(sample_dataset, tmp_path):
    before = contents(sample_dataset)
    (tmp_path / "README.md").write_text("mine")
    for out in (sample_dataset, tmp_path):
        with pytest.raises(OutputError):
            adverb_mining.export(sample_dataset, out)
    assert (contents(sample_dataset), contents(tmp_path)) == (before, {"README.md": b"mine"})
    with pytest.raises(InputError, match="not a dataset"):
        adverb_mining.export(tmp_path, tmp_path / "out")
