import copy
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from torch.utils.data import DataLoader
from toy_task import ACTIONS, ADVERBS, WIDTH, make_toy

import adverb_mining
from adverb_mining import InputError, load_split

pytestmark = pytest.mark.filterwarnings("error:.*not writable")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return make_toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def split(toy):
    return load_split(toy.split, carve_validation=True)


def random_scores(split, part="test"):
    return np.random.default_rng(0).normal(size=(len(getattr(split, part)), len(split.adverbs)))


def batches(dataset, **options):
    return list(DataLoader(dataset, batch_size=20, collate_fn=dataset.collate, **options))


def store_of(folder, clip_ids, value=1.0):
    clips = [(clip_id, {"plain": np.full((2, WIDTH), value)}) for clip_id in clip_ids]
    return adverb_mining.write_store(folder, clips, {"motion": WIDTH}, {})


def test_the_parts_and_the_labels_are_those_of_the_files(toy):
    split = load_split(toy.split)
    for part in ("train", "test"):
        rows = toy.rows(part)
        assert getattr(split, part)[rows.columns].to_dict("list") == rows.to_dict("list")
    assert split.validation.empty
    assert split.actions == ACTIONS
    assert split.adverbs == sorted(ADVERBS)
    assert split.antonyms["slowly"] == "quickly"
    assert split.kinds["upwards"] == "direction"
    assert split.to_pandas()["part"].value_counts().to_dict() == {"train": 48, "unlabelled": 96, "test": 48}


def test_the_unlabelled_rows_keep_their_adverbs_hidden(toy, split):
    assert "clustered_adverb" in toy.rows("unlabelled")
    assert not {"adverb", "clustered_adverb", "caption", "evidence"}.intersection(split.unlabelled.columns)
    assert split.to_pandas().query("part == 'unlabelled'")["clustered_adverb"].isna().all()
    for batch in batches(split.dataset("unlabelled", toy.features)):
        assert (batch["adverb"] == -100).all()
    with pytest.raises(InputError, match="cannot be 'unlabelled'"):
        split.metrics(random_scores(split, "unlabelled"), "unlabelled")


def test_a_verb_that_implies_its_adverb_is_hidden_too(toy, tmp_path):
    shutil.copytree(toy.split, tmp_path, dirs_exist_ok=True)
    toy.rows("unlabelled").assign(action="sprint", evidence="verb").to_csv(tmp_path / "unlabelled.csv", index=False)
    assert set(load_split(tmp_path).unlabelled["action"]) == set(ACTIONS)


def test_a_datasets_folder_lists_its_splits(sample_dataset):
    with pytest.raises(InputError) as error:
        load_split(sample_dataset)
    for folder in (sample_dataset / "splits").iterdir():
        assert folder.name in str(error.value)


def test_a_serious_leak_is_refused_as_in_training(toy, tmp_path):
    for part in ("train", "test"):
        shutil.copy(toy.split / "train.csv", tmp_path / f"{part}.csv")
    with pytest.raises(InputError, match="allow_seen_videos"):
        load_split(tmp_path)
    assert "48 of the 48 test rows" in load_split(tmp_path, allow_seen_videos=True).notes[0]


def test_validation_is_carved_by_video_only_when_asked(toy, split):
    with pytest.raises(InputError, match="carve_validation=True"):
        load_split(toy.split).metrics(np.zeros((48, 4)))
    assert sorted([*split.train["clip_id"], *split.validation["clip_id"]]) == sorted(toy.rows("train")["clip_id"])
    assert len(split.validation) == 6
    assert set(split.train["youtube_id"]).isdisjoint(split.validation["youtube_id"])


def test_loading_and_scoring_need_no_torch(toy):
    code = f"""
import sys
sys.modules["torch"] = None
import adverb_mining
split = adverb_mining.load_split({str(toy.split)!r})
print(split.evaluate([[0, 0, 0, 0]] * 48, "test").paired_accuracy)
split.dataset("test", "features")
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout == "0.5\n"
    assert "adverb-mining[train]" in run.stderr


@pytest.mark.parametrize("context", [None, "fork", "spawn"])
def test_shuffled_batches_hold_each_rows_own_clip(toy, split, context):
    store = adverb_mining.open_store(toy.features)
    dataset = split.dataset("test", store, views="weak")
    workers = {"num_workers": 1, "multiprocessing_context": context} if context else {}
    seen = []
    for batch in batches(dataset, shuffle=True, **workers):
        assert not batch["features"][~batch["mask"]].any()
        for place, position in enumerate(batch["row"].tolist()):
            row = split.test.loc[position]
            assert batch["clip_id"][place] == row["clip_id"]
            assert split.actions[batch["action"][place]] == row["clustered_action"]
            assert split.adverbs[batch["adverb"][place]] == row["clustered_adverb"]
            assert np.array_equal(batch["features"][place][batch["mask"][place]], store.clip(row["clip_id"]))
            assert np.array_equal(batch["weak"][place][batch["weak_mask"][place]], store.clip(row["clip_id"], "weak"))
            seen.append(position)
    assert seen != sorted(seen) == list(range(48))


def test_a_dataset_pickles_without_the_vectors(toy, split):
    dataset = split.dataset("test", toy.features, window=2)
    assert isinstance(dataset, torch.utils.data.Dataset)
    pickled = pickle.dumps(dataset)
    assert len(pickled) < adverb_mining.open_store(toy.features).vectors().nbytes / 4
    for other in (pickle.loads(pickled), copy.deepcopy(dataset)):
        assert other[5]["features"].shape == (2, WIDTH)
        assert torch.equal(other[5]["features"], dataset[5]["features"])


def test_the_targets_rows_come_from_the_targets_store(toy, split, tmp_path):
    target = store_of(tmp_path, [*split.test["clip_id"], *split.train["clip_id"]], value=7)
    assert (split.dataset("test", toy.features, target_features=target)[0]["features"] == 7).all()
    assert (split.dataset("train", toy.features, target_features=target)[0]["features"] != 7).all()


def test_missing_clips_are_refused_or_skipped_with_the_metrics_lined_up(split, tmp_path):
    store = store_of(tmp_path, split.test["clip_id"][5:])
    with pytest.raises(InputError, match="no features for 5 of 48 test rows"):
        split.dataset("test", store)
    loaded = batches(split.dataset("test", store, skip_missing=True), shuffle=True)
    rows = torch.cat([batch["row"] for batch in loaded])
    right_scores = torch.eye(4)[torch.cat([batch["adverb"] for batch in loaded])]

    with pytest.raises(InputError, match="position of each scored row in `rows`"):
        split.metrics(right_scores, "test")
    with pytest.raises(InputError, match="43 of the 48 test rows"):
        split.metrics(right_scores, "test", rows=rows)
    result = split.evaluate(right_scores, "test", rows=rows, skip_missing=True)
    assert (result.paired_accuracy, result.map_macro, result.rows, result.rows_without_features) == (1, 1, 43, 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"views": "weak"}, "no weak view"), ({"views": "blurred"}, "has no 'blurred'"), ({"window": 0}, "`window`")],
)
def test_a_dataset_refuses_bad_options_at_once(split, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        split.dataset("test", store_of(tmp_path, split.test["clip_id"]), **options)


def test_an_array_gets_the_numbers_of_a_file_of_predictions(toy, split, tmp_path):
    scores = np.random.default_rng(0).normal(size=(48, len(split.actions), len(split.adverbs))).round(2)
    keys = pd.MultiIndex.from_product([split.test["clip_id"], split.actions], names=["clip_id", "action"])
    pd.DataFrame(scores.reshape(len(keys), -1), keys, split.adverbs).to_csv(tmp_path / "scores.csv")
    expected = adverb_mining.evaluate(toy.split, predictions=tmp_path / "scores.csv")

    assert expected.without_action is not None
    assert split.evaluate(scores, "test", name="scores.csv") == expected
    own_action = scores[np.arange(48), split.test["clustered_action"].map(split.actions.index)]
    assert split.metrics(own_action, "test") == {metric: getattr(expected, metric) for metric in expected.intervals}


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.bfloat16])
def test_tensors_with_gradients_score_as_arrays_do(split, dtype):
    tensor = torch.tensor(random_scores(split), requires_grad=True).to(dtype)
    assert split.metrics(tensor, "test") == split.metrics(np.array(tensor.tolist()), "test")


def test_a_dataframe_of_scores_is_lined_up_by_its_labels(split):
    scores = random_scores(split)
    frame = pd.DataFrame(scores, columns=split.adverbs).iloc[::-1, ::-1]
    assert split.evaluate(frame, "test") == split.evaluate(scores, "test")
    with pytest.raises(InputError, match="and no other"):
        split.metrics(frame.assign(clip_id="a"), "test")


def test_test_rows_are_scored_only_by_name(split):
    assert split.evaluate(random_scores(split, "validation")).part == "validation"
    with pytest.raises(InputError, match=r"6 validation rows\. Name the `part`"):
        split.metrics(random_scores(split, "test"))


@pytest.mark.parametrize(
    ("scores", "rows", "message"),
    [
        (np.zeros((4, 48)), None, r"shape \(4, 48\).* Give \(48, 4\) for rows and adverbs, or \(48, 3, 4\)"),
        (np.zeros(48), None, r"shape \(48,\)"),
        (np.full((48, 4), np.nan), None, "NaN or infinity for 48 rows"),
        (np.full((48, 3, 4), np.inf), None, "NaN or infinity for 48 rows"),
        ([torch.zeros(40, 4), torch.zeros(8, 4)], None, "torch.cat"),
        ("scores.csv", None, "not one array of numbers"),
        (np.zeros((48, 4)), [0, *range(47)], "repeats 1 positions"),
        (np.zeros((48, 4)), range(-1, 47), "from 0 to 47"),
        (np.zeros((48, 4)), np.ones(48, bool), "must list positions"),
        (np.zeros((47, 4)), range(48), "48 positions in `rows`"),
    ],
)
def test_scores_that_do_not_fit_are_refused(split, scores, rows, message):
    with pytest.raises(InputError, match=message):
        split.metrics(scores, "test", rows=rows)


def test_minus_infinity_rules_an_adverb_out(split):
    is_true = split.test["clustered_adverb"].to_numpy()[:, None] == np.array(split.adverbs)
    assert set(split.metrics(np.where(is_true, 0, -np.inf), "test").values()) == {1}


def relabel(split):
    split.test.loc[0, "clustered_adverb"] = "upwards"


EDITS = {
    "sorted": lambda split: setattr(split, "test", split.test.sort_values("clustered_adverb")),
    "renumbered": lambda split: setattr(split, "test", split.test.sort_values("clustered_adverb", ignore_index=True)),
    "shortened": lambda split: setattr(split, "test", split.test.head(10)),
    "relabelled": relabel,
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_part_is_refused(toy, split, edit):
    EDITS[edit](split)
    with pytest.raises(InputError, match="have been changed"):
        split.metrics(random_scores(split), "test")
    with pytest.raises(InputError, match="have been changed"):
        split.dataset("test", toy.features)


def test_harmless_edits_change_nothing(split):
    expected = split.metrics(random_scores(split), "test")
    split.test["mine"] = 1
    split.test["clustered_action"] = split.test["clustered_action"].astype("category")
    split.adverbs.reverse()
    assert split.adverbs == sorted(ADVERBS)
    assert split.metrics(random_scores(split), "test") == expected
