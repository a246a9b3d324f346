import os

import pandas as pd
import pytest
from toy_task import make_toy

import adverb_mining
from adverb_mining import InputError


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return make_toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="module")
def own_dataset(tmp_path_factory):
    """It has a pair that no recipe has, an unpaired adverb, and no videos, spans or captions."""
    folder = tmp_path_factory.mktemp("own")
    labels = [(action, adverb) for action in ("cut", "run") for adverb in ("hotly", "coldly", "happily")]
    rows = pd.DataFrame(labels * 30, columns=["action", "adverb"])
    rows.to_csv(folder / "own.csv", index_label="clip_id")
    (folder / "antonyms.csv").write_text("adverb,antonym\nhotly,coldly\nhappily,happily\n")
    return adverb_mining.split(folder / "own.csv", folder / "dataset")


def test_each_result_stands_for_its_folder(toy, tmp_path):
    split = adverb_mining.load_split(toy.split)
    store = adverb_mining.open_store(toy.features)
    trained = adverb_mining.train(split, store, tmp_path / "run", method="linear")
    assert adverb_mining.evaluate(trained) == trained.test
    assert adverb_mining.evaluate(split, run=trained, features=store) == trained.test
    assert adverb_mining.results([trained]).to_pandas().equals(adverb_mining.results([trained.folder]).to_pandas())
    exported = adverb_mining.export(split, tmp_path / "csv", format="csv")
    assert [checked.name for checked in adverb_mining.check(exported).splits] == ["seen"]
    assert all(issubclass(kind, os.PathLike) for kind in (adverb_mining.Fetched, adverb_mining.StoredFeatures))


def test_an_audit_and_its_sheet_stand_for_their_paths(toy, tmp_path):
    audit = adverb_mining.audit_sample(toy.split, tmp_path / "audit", part="test")
    sheet = adverb_mining.audit_export(audit, tmp_path / "sheet.csv")
    pd.read_csv(sheet).assign(answer="right").to_csv(sheet, index=False)
    assert adverb_mining.audit_import(audit, sheet, reviewer="me").added == sheet.rows


@pytest.mark.parametrize("file", [None, "mentions.parquet"])
def test_mentions_stand_for_their_table(tmp_path, file):
    mined = adverb_mining.mine(["A man walks slowly.", "She walks quickly."], file and tmp_path / file)
    dataset = adverb_mining.split(mined, tmp_path / "dataset")
    assert sorted(dataset.to_pandas()["clustered_adverb"]) == ["quickly", "slowly"]


def test_a_split_whose_rows_were_edited_no_longer_stands_for_its_folder(toy):
    split = adverb_mining.load_split(toy.split)
    split.test = split.test[:10]
    with pytest.raises(InputError, match="test DataFrame have been changed"):
        adverb_mining.evaluate(split, prior="counts")


def test_a_part_is_given_by_its_name(toy):
    split = adverb_mining.load_split(toy.split)
    with pytest.raises(InputError, match="`part` cannot be a DataFrame"):
        split.dataset(split.train, toy.features)


def test_the_files_of_a_hugging_face_export_mean_what_the_dataset_did(own_dataset, tmp_path):
    exported = adverb_mining.export(own_dataset, tmp_path / "hf")
    original = adverb_mining.load_split(own_dataset.split_folders["own-seen-20pct"])
    again = adverb_mining.load_split(exported.folder / "data/own-seen-20pct")
    assert (again.task, again.antonyms) == (original.task, original.antonyms)
    assert again.to_pandas().equals(original.to_pandas())
    resplit = adverb_mining.split(exported.folder / "data/own-annotations", tmp_path / "again")
    assert resplit.to_pandas().equals(own_dataset.to_pandas())


def test_an_exported_split_keeps_the_promises_that_it_makes(sample_dataset, tmp_path):
    folder = sample_dataset / "splits/vatex-unseen-composition-full-labels"
    assert adverb_mining.check(adverb_mining.export(folder, tmp_path / "hf")).passed


def test_a_folder_without_antonyms_knows_the_pairs_of_every_recipe(tmp_path):
    for part in ("train", "test"):
        rows = pd.DataFrame({"clip_id": [f"{part}-1", f"{part}-2"], "action": "turn", "adverb": ["left", "right"]})
        rows.to_csv(tmp_path / f"{part}.csv", index=False)
    assert adverb_mining.load_split(tmp_path).antonyms == {"left": "right", "right": "left"}


def test_rows_of_an_unpaired_adverb_are_loaded_but_never_asked(own_dataset, tmp_path):
    split = adverb_mining.load_split(own_dataset.split_folders["own-seen"])
    exported = adverb_mining.export(split, tmp_path / "questions", format="questions")
    questions = pd.read_json(exported.folder / "own-seen/test.jsonl", lines=True)
    result = adverb_mining.evaluate(split, predictions=questions.assign(answer=questions["sentence"]))
    assert result.rows == sum(split.test["clustered_adverb"] != "happily") < len(split.test)
    assert result.paired_accuracy == 1
