import json
import shutil
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs import contents, made_up, write_table

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.dataset.export.column_types import type_names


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
    hidden = {"clustered_adverb": -1, "adverb": "", "caption": "", "caption_count": -1, "evidence": "", "verdict": ""}
    for column, missing in hidden.items():
        assert set(loaded["unlabelled"][column]) == {missing}
    assert list(load(exported, None, tmp_path)) == ["train", "validation", "test"]
    assert load(exported, "msr-vtt-annotations", tmp_path)["annotations"].num_rows > 100
    assert "model-written" in (exported / "README.md").read_text()


def test_no_file_holds_a_null(exported):
    for path in exported.rglob("*.parquet"):
        assert not any(cells.null_count for cells in pq.read_table(path).columns)


@pytest.mark.parametrize("format", [None, "torch"])
def test_each_part_goes_into_a_default_dataloader_though_times_and_videos_are_missing(tmp_path, format):
    from torch.utils.data import DataLoader

    captions = pd.DataFrame(made_up(300), columns=["clip_id", "caption"])
    captions.loc[::2, ["start_time", "end_time"]] = [0.0, 4.0]
    captions.to_csv(tmp_path / "t.csv", index=False)
    dataset = adverb_mining.build(tmp_path / "t.csv", tmp_path / "out").folder
    adverb_mining.export(dataset, tmp_path / "hf")
    for part, rows in load(tmp_path / "hf", "t-seen-20pct", tmp_path / "cache").items():
        (batch,) = DataLoader(rows.with_format(format), batch_size=len(rows))
        expected = stored(dataset, part, "t-seen-20pct")
        assert batch["start_time"].isnan().tolist() == expected.start_time.isna().tolist()
        assert 0 < expected.start_time.isna().sum() < len(rows)
        assert set(batch["youtube_id"]) == set(batch["verdict"]) == {""}
        assert set((batch["clustered_adverb"] == -1).tolist()) == {part == "unlabelled"}


def test_croissant_yields_the_records(exported, sample_dataset):
    import mlcroissant

    described = mlcroissant.Dataset(exported / "croissant.json")
    names = {row["clustered_adverb/id"]: row["clustered_adverb/name"] for row in described.records("clustered_adverb")}
    records = pd.DataFrame(described.records("vatex-seen-10pct_test")).rename(columns=lambda name: name.split("/")[1])
    expected = stored(sample_dataset, "test")
    assert records.caption.str.decode("utf-8").tolist() == expected.caption.tolist()
    assert records.clustered_adverb.map(names).tolist() == expected.clustered_adverb.tolist()
    unlabelled = pd.DataFrame(described.records("vatex-seen-10pct_unlabelled"))
    assert len(unlabelled) == len(stored(sample_dataset, "unlabelled"))
    assert set(unlabelled["vatex-seen-10pct_unlabelled/clustered_adverb"]) == {-1}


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
    train = pd.read_csv(tmp_path / "csv/t-seen-20pct/train.csv")
    unlabelled = pd.read_csv(tmp_path / "csv/t-seen-20pct/unlabelled.csv")
    antonyms = pd.read_csv(tmp_path / "csv/t-seen-20pct/antonyms.csv")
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


def with_confidence(dataset, folder):
    """A copy of the dataset with a float column in each labelled file."""
    shutil.copytree(dataset, folder)
    for path in folder.rglob("*.parquet"):
        if path.stem != "unlabelled":
            rows = pq.read_table(path)
            pq.write_table(rows.append_column("confidence", pa.array([0.5] * len(rows), pa.float32())), path)
    return folder


# In a process of its own, so that every module sees the longer schema from the start.
EXPORT_WITH_LONGER_SCHEMA = """
import pyarrow as pa
import adverb_mining
from adverb_mining import schema

schema.ANNOTATIONS = schema.ANNOTATIONS.append(pa.field("confidence", pa.float32()))
adverb_mining.export("dataset", "hf")
adverb_mining.export("dataset", "csv", format="csv")
"""


def test_a_column_added_to_the_schema_is_exported(sample_dataset, tmp_path):
    import mlcroissant

    with_confidence(sample_dataset, tmp_path / "dataset")
    subprocess.run([sys.executable, "-c", EXPORT_WITH_LONGER_SCHEMA], cwd=tmp_path, check=True)
    loaded = load(tmp_path / "hf", "vatex-seen-10pct", tmp_path / "cache")
    assert loaded["test"].features["confidence"].dtype == "float32"
    assert set(loaded["test"]["confidence"]) == {0.5}
    assert loaded["unlabelled"].to_pandas().confidence.isna().all()
    records = mlcroissant.Dataset(tmp_path / "hf/croissant.json").records("vatex-seen_test")
    assert {record["vatex-seen_test/confidence"] for record in records} == {0.5}
    assert set(pd.read_csv(tmp_path / "csv/vatex-seen/test.csv").confidence) == {0.5}


@pytest.mark.parametrize("options", [{"date_published": "2025-03-31"}, {"format": "csv"}], ids=["huggingface", "csv"])
def test_a_column_that_a_user_added_is_left_out(sample_dataset, tmp_path, options):
    edited = with_confidence(sample_dataset, tmp_path / "dataset")
    adverb_mining.export(edited, tmp_path / "edited", **options)
    adverb_mining.export(sample_dataset, tmp_path / "plain", **options)
    assert contents(tmp_path / "edited") == contents(tmp_path / "plain")


@pytest.mark.parametrize(
    "alias", ["bool", "int8", "int64", "uint16", "float16", "float32", "float64", "string", "large_string", "date32"]
)
def test_datasets_reads_each_type_name_as_the_same_type(alias):
    import datasets

    arrow_type = pa.type_for_alias(alias)
    assert datasets.Value(type_names(arrow_type).huggingface).pa_type == arrow_type


def test_a_damaged_manifest_names_its_key(sample_dataset, tmp_path):
    dataset = shutil.copytree(sample_dataset, tmp_path / "dataset")
    manifest = json.loads((dataset / "manifest.json").read_text())
    manifest["splits"]["vatex-seen"]["rows"] = "many"
    (dataset / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"manifest\.json: splits\.vatex-seen\.rows is not as"):
        adverb_mining.export(dataset, tmp_path / "hf")


def test_the_card_says_what_blind_models_get(exported, sample_dataset):
    (checked,) = adverb_mining.check(sample_dataset / "splits/activitynet-seen").splits
    by_adverb = max(scores["antonym_accuracy_macro"] for scores in checked.video_blind.values())
    by_row = max(scores["antonym_accuracy"] for scores in checked.video_blind.values())
    line = f"| activitynet-seen | {by_adverb:.3f} | {by_row:.3f} | {checked.from_length:.3f} | {checked.paired_rows} |"
    assert line in (exported / "README.md").read_text(encoding="utf-8")
