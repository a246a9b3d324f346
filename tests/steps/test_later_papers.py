"""The features, split folders and metrics of dmoltisanti/air-cvpr23 and ExplainableML/ReGaDa, on made-up files."""

import json
import zipfile
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import average_precision_score

import adverb_mining
from adverb_mining import InputError, OutputError

ACTIONS = ["chop", "stir", "fold"]
ANTONYMS = {"finely": "coarsely", "coarsely": "finely", "slowly": "quickly", "quickly": "slowly"}
ADVERBS = list(ANTONYMS)


def vectors(seed, seconds=3):
    return torch.rand(seconds, 8, generator=torch.Generator().manual_seed(seed))


def save_part(path, clips, **options):
    """As their extractor does: NumPy's scalars for keys, two tensors a clip, and NumPy's arrays for metadata."""
    features = {}
    metadata = {}
    for clip_id in np.unique(list(clips)):
        values = clips[clip_id.item()]
        features[clip_id] = {"video_embedding_joint_space": torch.zeros(len(values), 4), "s3d_features": values}
        metadata[clip_id] = {"frame_samples": np.ones((3, 16), int), "clustered_verb": np.array(["chop"] * 3)}
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save({"features": features, "metadata": metadata}, path, **options)


@pytest.fixture
def air(tmp_path):
    folder = tmp_path / "air"
    folder.mkdir()
    rng = np.random.default_rng(0)
    for part, count in (("train", 90), ("test", 40)):
        rows = {
            "seg_id": [f"-{part}{row}_1-5" for row in range(count)],
            "youtube_id": [f"-{part}{row}" for row in range(count)],
            "sentence": "made up",
            "clustered_verb": rng.choice(ACTIONS, count),
            "clustered_adverb": rng.choice(ADVERBS, count),
            "start_time": 1.5,
            "end_time": 5.25,
        }
        pd.DataFrame(rows).to_csv(folder / f"{part}_df.csv", index=False)
    pd.DataFrame(ANTONYMS.items(), columns=["adverb", "antonym"]).to_csv(folder / "antonyms.csv", index=False)
    return folder


def test_both_parts_go_into_one_store(tmp_path, cli):
    folder = tmp_path / "s3d" / "stack=16_stride=1"
    save_part(folder / "train.pth", {"-a/b_1-5": vectors(0), "both": vectors(1).repeat(2, 1), "odd": vectors(2)})
    save_part(folder / "test.pth", {"both": vectors(1), "odd": vectors(3), "nan": vectors(4) / 0})
    torch.save({"fc.weight": torch.ones(2)}, tmp_path / "s3d" / "weights.pth")
    for stray in ("a", "b", "c", "d"):
        np.save(tmp_path / "s3d" / f"{stray}.npy", np.ones(8))
    printed = cli("import-features", tmp_path / "s3d", "--out", tmp_path / "store")
    assert "test.pth, clip nan: has values that are not finite" in printed
    assert "clip odd: differs in another file, and is taken from this. Clips like it: 1" in printed
    assert "weights.pth: not read" in printed and "passed over a.npy" in printed
    store = adverb_mining.open_store(tmp_path / "store")
    assert store.streams == {"features": 8}
    assert store.clip_ids == ["-a/b_1-5", "both", "odd"]
    for clip_id, seed in zip(store.clip_ids, (0, 1, 3), strict=True):
        assert np.array_equal(store.clip(clip_id), vectors(seed))


def test_weights_beside_clips_own_files_are_named_and_passed_over(cli, tmp_path):
    np.save(tmp_path / "clip.npy", np.ones(8))
    for epoch in (1, 2):
        (tmp_path / f"epoch{epoch}.pth").touch()
    assert "passed over epoch1.pth" in cli("import-features", tmp_path, "--out", tmp_path / "store")
    assert adverb_mining.open_store(tmp_path / "store").clip_ids == ["clip"]


def test_older_files_and_plainer_layouts_load(tmp_path):
    save_part(tmp_path / "old.pth", {955: vectors(0).half()}, _use_new_zipfile_serialization=False)
    (tmp_path / "old.pth").write_bytes((tmp_path / "old.pth").read_bytes().replace(b"numpy._core", b"numpy.core"))
    torch.save({"features": {12: vectors(1).requires_grad_()}}, tmp_path / "plain.pth")
    store = adverb_mining.import_features([tmp_path / "old.pth", tmp_path / "plain.pth"], tmp_path / "store").store
    assert np.array_equal(store.clip("955"), vectors(0).half())
    assert np.array_equal(store.clip("12"), vectors(1))


def test_files_that_cannot_be_trusted_are_refused(tmp_path):
    save_part(tmp_path / "a" / "train.pth", {"clip": vectors(0)})
    save_part(tmp_path / "b" / "train.pth", {"clip": vectors(1)})
    torch.save({"features": {"clip": vectors(0)}, "metadata": Fraction(1, 2)}, tmp_path / "object.pth")
    torch.save([vectors(0)], tmp_path / "list.pth")
    (tmp_path / "cut.pth").write_bytes((tmp_path / "a" / "train.pth").read_bytes()[:-50])
    faults = {
        ("a", "b"): "two different files are for one clip",
        ("object.pth",): "holds objects that are never loaded",
        ("list.pth",): "has no clips under the key features",
        ("cut.pth",): "is not a whole PyTorch file",
    }
    for names, fault in faults.items():
        with pytest.raises(InputError, match=fault):
            adverb_mining.import_features([tmp_path / name for name in names], tmp_path / "store")


def test_the_air_layout_numbers_words_by_frequency_and_reads_back(air, tmp_path):
    assert adverb_mining.export(air, tmp_path / "out", format="air").splits == ["air"]
    written = pd.concat(pd.read_csv(tmp_path / "out/air" / f"{part}_df.csv") for part in ("train", "test"))
    given = pd.concat(pd.read_csv(air / f"{part}_df.csv") for part in ("train", "test"))
    pd.testing.assert_frame_equal(written[given.columns], given)
    assert set(written["duration"]) == {3.75}
    for label, column in (("verb_label", "clustered_verb"), ("adverb_label", "clustered_adverb")):
        words = dict(zip(written[label], written[column], strict=True))
        counts = [Counter(given[column])[words[number]] for number in range(len(words))]
        assert counts == sorted(counts, reverse=True)
    before, after = (adverb_mining.evaluate(folder, prior="counts") for folder in (air, tmp_path / "out/air"))
    assert before == after


def test_a_split_alone_exports_without_its_hidden_adverbs(sample_dataset, tmp_path):
    split = sample_dataset / "splits" / "vatex-seen-20pct"
    adverb_mining.export(split, tmp_path / "csv", format="csv")
    unlabelled = pd.read_csv(tmp_path / "csv" / split.name / "unlabelled.csv")
    assert len(unlabelled)
    assert unlabelled["clustered_adverb"].isna().all()
    adverb_mining.export(split, tmp_path / "hf")
    assert "model-written sample captions" in (tmp_path / "hf" / "README.md").read_text(encoding="utf-8")
    with pytest.raises(OutputError, match="is also the input"):
        adverb_mining.export(tmp_path / "csv", tmp_path / "csv", format="air")


def test_the_real_folders_load_as_they_are(shared, tmp_path, cli):
    with zipfile.ZipFile(shared / "data/published/regada-splits.zip") as archive:
        archive.extractall(tmp_path / "regada", [name for name in archive.namelist() if "MSR-VTT" in name])
    assert adverb_mining.export(tmp_path / "regada", tmp_path / "hf").splits == ["msr-vtt-seen"]
    (test_file,) = (tmp_path / "hf/data/msr-vtt-seen").glob("test-*")
    assert len(pd.read_parquet(test_file)) == 350
    adverb_mining.export(tmp_path / "regada", tmp_path / "questions", format="questions")
    for folder in ("hf", "questions"):
        assert "msr-vtt: captions of MSR-VTT" in (tmp_path / folder / "README.md").read_text(encoding="utf-8")

    (checked,) = json.loads(cli("check", shared / "data/air", "--json", code=1))["splits"]
    assert (checked["rows"]["train"], checked["verdicts"][0]["promise"]) == (5602, "test has rows")
    adverb_mining.export(shared / "data/air", tmp_path / "air", format="air")
    assert len(pd.read_csv(tmp_path / "air/air/train_df.csv")) == 5602


def test_with_no_action_label_an_adverb_has_its_best_score(air, tmp_path, cli):
    test = pd.read_csv(air / "test_df.csv")
    scores = np.random.default_rng(0).normal(size=(len(test), len(ACTIONS), len(ADVERBS)))
    index = pd.MultiIndex.from_product([test["seg_id"], ACTIONS], names=["clip_id", "action"])
    table = pd.DataFrame(scores.reshape(-1, len(ADVERBS)), index, ADVERBS).reset_index()
    table.to_csv(tmp_path / "wide.csv", index=False)
    table.melt(["clip_id", "action"], var_name="adverb", value_name="score").to_csv(tmp_path / "long.csv", index=False)

    best = scores.max(1)
    truth = pd.get_dummies(test["clustered_adverb"])[ADVERBS]
    right = []
    for of_row, adverb in zip(best, test["clustered_adverb"], strict=True):
        right.append(of_row[ADVERBS.index(adverb)] > of_row[ADVERBS.index(ANTONYMS[adverb])])
    for name in ("wide.csv", "long.csv"):
        result = adverb_mining.evaluate(air, predictions=tmp_path / name).without_action
        assert result.antonym_accuracy == pytest.approx(np.mean(right))
        assert result.map_macro == pytest.approx(average_precision_score(truth, best))
        assert result.map_weighted == pytest.approx(average_precision_score(truth, best, average="weighted"))
    assert "wide.csv, no action label" in cli("evaluate", air, "--predictions", tmp_path / "wide.csv")

    other_action = next(action for action in ACTIONS if action != test["clustered_verb"][0])
    table.drop(index=ACTIONS.index(other_action)).to_csv(tmp_path / "fewer.csv", index=False)
    assert adverb_mining.evaluate(air, predictions=tmp_path / "fewer.csv").without_action is None
    assert adverb_mining.evaluate(air, prior="counts").without_action.antonym_accuracy_macro == 0.5
