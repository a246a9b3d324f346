"""The promises, checked here on the written files by code that shares nothing with the product's checks."""

import json
import random
import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from inputs import annotations, contents, made_up, write_table

import adverb_mining
from adverb_mining import InputError, OutputError, resources
from adverb_mining.dataset.splits.definitions import load_definitions
from adverb_mining.video.store import write_store

PARTS = ("train", "validation", "unlabelled", "test")
ADVERBS = ["quickly", "slowly", "gently", "firmly", "upwards", "downwards", "indoor", "outdoor"]


def load(folder, name):
    return {part: pd.read_parquet(folder / f"splits/{name}/{part}.parquet") for part in PARTS}


def pairs(rows):
    return set(zip(rows.clustered_action, rows.clustered_adverb, strict=True))


def assert_promises(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    annotated = pd.read_parquet(folder / "annotations")
    set_aside = map(pd.read_parquet, folder.glob("set-aside/*.parquet"))
    everything = pd.concat([annotated, *set_aside]).set_index("row_id", drop=False)
    for name, record in manifest["splits"].items():
        parts = load(folder, name)
        train, validation, unlabelled, test = parts.values()
        videos = {part: set(rows.youtube_id.fillna(rows.clip_id)) for part, rows in parts.items()}
        for held in ("test", "validation"):
            assert videos[held]
            assert not any(videos[held] & videos[other] for other in PARTS if other != held), name
        assert not {"adverb", "clustered_adverb", "caption", "caption_count"} & set(unlabelled.columns)
        hidden = everything.loc[unlabelled.row_id]
        assert hidden.clustered_action.tolist() == unlabelled.clustered_action.tolist()
        used = pd.concat([train, validation, hidden, test])
        assert used.row_id.is_unique
        assert set(train.clustered_adverb) == set(validation.clustered_adverb) == set(used.clustered_adverb), name
        assert len(used) + sum(record["dropped"].values()) == record["eligible"]
        assert len(used) >= 0.85 * record["eligible"]
        assert len(validation) <= max(len(train), train.clustered_adverb.nunique())
        if not name.endswith("target-only"):
            offered = everything if name.startswith("pooled") else annotated
            offered = offered[offered.corpus.isin(record["corpora"])]
            assert record["eligible"] + sum(record["unused"].values()) == len(offered), name
            assert set(record["adverbs_left_out"]) == set(offered.clustered_adverb) - set(used.clustered_adverb)
        if record["task"] == "contrast":
            sides = test.groupby(["corpus", "clustered_action", "clustered_adverb"]).size()
            for (corpus, action, adverb), count in sides.items():
                assert sides[corpus, action, record["antonyms"][adverb]] == count
            assert "train" not in set(test.division)
        if record["task"] == "seen-compositions":
            assert pairs(test) <= pairs(train) | pairs(hidden)
            if record["own_test"]:
                assert set(used[used.division == "test"].row_id) == set(test.row_id)
        if record["task"] == "unseen-compositions":
            held = pairs(test) | pairs(hidden)
            assert not (held | {(action, record["antonyms"][adverb]) for action, adverb in held}) & pairs(train)
        if record["task"] == "unseen-domains":
            assert set(train.corpus) == set(validation.corpus) == {"vatex"}
            assert "test" not in set(train.division)
            assert "vatex" not in {*test.corpus, *unlabelled.corpus}
    return manifest


def test_the_sample_gives_every_kind_of_split(sample_dataset):
    names = assert_promises(sample_dataset)["splits"]
    kinds = ["seen", "seen-5pct", "unseen-composition", "unseen-composition-full-labels", "to-msr-vtt"]
    assert {
        f"vatex-{kind}" for kind in (*kinds, "to-activitynet-source-plus-target", "to-msr-vtt-target-only")
    } <= names.keys()


def test_upper_bounds_give_the_labels_back(sample_dataset):
    base = load(sample_dataset, "vatex-to-msr-vtt")
    both = load(sample_dataset, "vatex-to-msr-vtt-source-plus-target")
    alone = load(sample_dataset, "vatex-to-msr-vtt-target-only")
    assert base["test"].equals(both["test"])
    assert set(base["test"].row_id) == set(alone["test"].row_id)
    assert set(both["train"].row_id) == {*base["train"].row_id, *base["unlabelled"].row_id}
    assert {*alone["train"].row_id, *alone["validation"].row_id} == set(base["unlabelled"].row_id)


def long_tailed_choice(words, rng):
    (word,) = rng.choices(words, weights=1 / np.arange(1, len(words) + 1))
    return word


def random_corpus(folder, corpus, rows, rng, divisions=("train", "train", "train", "validation", "test"), per_video=2):
    videos = {f"video{rng.randrange(2 * rows)}": rng.choice(divisions) for _ in range(max(rows // per_video, 1))}
    actions = [f"action{number}" for number in range(rng.choice([3, 12, 40]))]
    made = []
    for number, video in enumerate(rng.choices(list(videos), k=rows)):
        action = long_tailed_choice(actions, rng)
        adverb = long_tailed_choice(ADVERBS, rng)
        # Now and then a video has clips in two divisions.
        division = rng.choice(divisions) if rng.random() < 0.02 else videos[video]
        row = {"clustered_action": action, "clustered_adverb": adverb, "division": division, "youtube_id": video}
        made.append(row | {"corpus": corpus, "clip_id": f"{corpus}{number}", "row_id": f"{corpus}{number}"})
    pq.write_table(annotations(made), folder / f"{corpus}.parquet")
    return folder / f"{corpus}.parquet"


@pytest.mark.parametrize("seed", range(12))
def test_random_corpora_keep_the_promises_or_say_why_not(tmp_path, seed):
    rng = random.Random(seed)
    size = [3, 40, 300, 1500][seed % 4]
    per_video = [1, 2, 8][seed % 3]
    files = [
        random_corpus(tmp_path, "vatex", 2 * size, rng, per_video=per_video),
        random_corpus(tmp_path, "own", size, rng, [None]),
    ]
    dataset = adverb_mining.split(files, tmp_path / "out", seed=seed)
    assert_promises(dataset.folder)
    bases = {"vatex-seen", "own-seen", "vatex-unseen-composition", "own-unseen-composition", "vatex-to-own"}
    assert bases <= {*dataset.splits, *dataset.skipped_splits}
    assert all(dataset.skipped_splits.values())
    if size == 1500:
        assert bases <= dataset.splits.keys()


def test_fractions_nest_and_unseen_halves_are_halves(tmp_path):
    folder = adverb_mining.split(
        random_corpus(tmp_path, "c", 4000, random.Random(5), per_video=1), tmp_path / "out"
    ).folder
    full = load(folder, "c-seen")
    smaller = set()
    for percent in (1, 2, 5, 10, 20):
        parts = load(folder, f"c-seen-{percent}pct")
        assert len(parts["train"]) == round(len(full["train"]) * percent / 100)
        labelled = set(parts["train"].row_id)
        assert smaller < labelled
        assert labelled | set(parts["unlabelled"].row_id) == set(full["train"].row_id)
        assert parts["test"].equals(full["test"])
        smaller = labelled
    train, _, unlabelled, test = load(folder, "c-unseen-composition").values()
    assert 0.4 < len(test) / (len(test) + len(unlabelled)) < 0.6
    assert 0.35 < len(train) / 4000 < 0.6
    assert set(train.clustered_action) == set(test.clustered_action)
    assert set(train.clustered_adverb) == set(test.clustered_adverb) == set(ADVERBS)


def splits_in(folder):
    return {name: content for name, content in contents(folder).items() if name.startswith("splits/")}


def test_the_seed_alone_decides(tmp_path):
    rows = made_up(300)
    first = adverb_mining.build(write_table(tmp_path / "t.csv", rows), tmp_path / "a").folder
    second = adverb_mining.build(write_table(tmp_path / "t.csv", rows[::-1]), tmp_path / "b").folder
    assert splits_in(first) == splits_in(second)
    adverb_mining.split(second, seed=1)
    assert not load(first, "t-seen")["test"].equals(load(second, "t-seen")["test"])
    adverb_mining.split(second)
    assert splits_in(first) == splits_in(second)


@pytest.mark.parametrize("kind", ["clips", "store"])
def test_only_the_clips_at_hand(tmp_path, sample_dataset, cli, kind):
    everything = pd.read_parquet(sample_dataset / "annotations")
    present = set(everything.clip_id.drop_duplicates().sample(frac=0.7, random_state=0))
    have = tmp_path / "have"
    have.mkdir()
    if kind == "store":
        write_store(have, ((clip, {"plain": np.ones((1, 2), "float32")}) for clip in present), {"motion": 2}, {})
    else:
        for clip in present:
            (have / f"{clip}.mp4").write_bytes(b"video")
    resplit = shutil.copytree(sample_dataset, tmp_path / "resplit")
    cli("split", resplit, "--only-clips", have)
    cli("build", "sample", "--only-clips", have, "--out", tmp_path / "built")
    assert pd.read_parquet(resplit / "annotations").equals(everything)
    assert splits_in(resplit) == splits_in(tmp_path / "built")
    for name in assert_promises(tmp_path / "built")["splits"]:
        assert all(set(rows.clip_id) <= present for rows in load(resplit, name).values())
    cli("split", resplit)
    assert splits_in(resplit) == splits_in(sample_dataset)


def test_split_never_replaces_other_annotations(tmp_path, sample_dataset):
    folder = shutil.copytree(sample_dataset, tmp_path / "out")
    pd.read_parquet(folder / "annotations/vatex.parquet").head(200).to_parquet(tmp_path / "fewer.parquet")
    with pytest.raises(OutputError, match="holds other annotations"):
        adverb_mining.split(tmp_path / "fewer.parquet", folder)
    assert contents(folder) == contents(sample_dataset)


def test_a_users_own_definitions(tmp_path, sample_dataset):
    text = (resources.SPLITS / "seen.toml").read_text()
    (tmp_path / "mine.toml").write_text(text.replace("[1, 2, 5, 10, 20]", "[50]"))
    dataset = adverb_mining.split(sample_dataset / "annotations/vatex.parquet", tmp_path / "out", definitions=tmp_path)
    assert list(dataset.splits) == ["vatex-seen", "vatex-seen-50pct"]
    (tmp_path / "mine.toml").write_text(text.replace("{corpus}-seen", "../{corpus}"))
    with pytest.raises(InputError, match=r"mine\.toml: set name"):
        adverb_mining.split(sample_dataset, tmp_path / "out", definitions=tmp_path)


SEEN = {"task": "seen-compositions", "name": "{corpus}-mine"}
DOMAINS = SEEN | {"task": "unseen-domains", "source": "vatex"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (SEEN | {"test_shares": 0.1}, "test_shares is not a setting. Choose from task, name, "),
        ({"name": "{corpus}"}, "set task to one of seen-compositions, "),
        (SEEN | {"task": "upper-bound"}, "set task to one of"),
        (SEEN | {"name": "mine"}, "set name to letters"),
        (SEEN | {"source": "vatex"}, "set source to a corpus, for unseen domains only"),
        (DOMAINS | {"source": ""}, "set source to a corpus"),
        (SEEN | {"test_share": 1}, "set test_share to a number between 0 and 1"),
        (SEEN | {"min_survival": "0.5"}, "set min_survival to a number"),
        (SEEN | {"labelled_percent": [5, True]}, "set labelled_percent to a list"),
        (DOMAINS | {"labelled_percent": [5]}, "set labelled_percent to .* for seen compositions only"),
        (SEEN | {"upper_bounds.full": "alone"}, "set upper_bounds to .* for the unseen tasks only"),
        (DOMAINS | {"upper_bounds.full": "together"}, 'set upper_bounds to .* "with-labelled" or "alone"'),
    ],
)
def test_a_faulty_definition_says_what_to_set(tmp_path, settings, message):
    lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
    (tmp_path / "mine.toml").write_text("\n".join(lines))
    with pytest.raises(InputError, match=rf"mine\.toml: {message}"):
        load_definitions(tmp_path)


def test_a_source_that_is_all_validation_division_still_trains(tmp_path):
    rng = random.Random(0)
    files = [
        random_corpus(tmp_path, "vatex", 400, rng, ["validation"]),
        random_corpus(tmp_path, "own", 200, rng, [None]),
    ]
    rows = adverb_mining.split(files, tmp_path / "out").splits["vatex-to-own"]["rows"]
    assert_promises(tmp_path / "out")
    assert rows["train"] > 5 * rows["validation"] > 0


def test_the_real_corpora(shared, tmp_path):
    dataset = adverb_mining.build(
        [shared / "data/captions" / name for name in ("vatex", "msr-vtt", "activitynet")], tmp_path
    )
    assert_promises(tmp_path)
    assert all(name.endswith("-1pct") for name in dataset.skipped_splits)
    assert len(dataset.splits["pooled-seen"]["antonyms"]) >= 28
    assert dataset.splits["pooled-contrast"]["rows"]["test"] >= 1300
    assert len(dataset.splits["vatex-to-activitynet"]["adverbs_left_out"]) == 10
    assert sum(provenance["stages"][0]["kept"] for provenance in dataset.corpora.values()) == 334_439
    assert dataset.corpora["activitynet"]["stages"][0]["dropped"] == {"reversed span": 2, "empty span": 2}
    published = pd.read_csv(shared / "data/published/datasets/ActivityNet_Adverbs/annotations.csv")
    assert published.clip_id.isin(pd.read_parquet(tmp_path / "annotations/activitynet.parquet").clip_id).mean() > 0.5


def test_the_other_real_corpora_build_as_they_are(shared, tmp_path):
    dataset = adverb_mining.build(sorted((shared / "data/captions/other").iterdir()), tmp_path, min_rows=1)
    assert list(dataset.corpora) == ["charades", "charades-sta", "msrvtt-jsfusion-test", "qvhighlights", "youcook2"]
    assert all(provenance["stages"][0]["kept"] >= 1000 for provenance in dataset.corpora.values())
    assert_promises(tmp_path)
