"""Contrast and pooled splits, kinds, and the sizes of the parts."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from inputs import made_up, write_table

import adverb_mining
from adverb_mining import InputError, resources
from adverb_mining.clips.clip_requests import wanted_clips
from adverb_mining.vocabulary.kinds import load_kinds
from adverb_mining.vocabulary.recipe import load_recipe

ANTONYMS = load_recipe().vocabulary.antonyms
BALANCE = "each test action has as many rows of an adverb as of its antonym"


def skewed(count, corpus="t", seed=0, rows_a_video=1, divisions=None):
    """Rows whose action gives the adverb away, with a long tail of rare pairs."""
    rng = np.random.default_rng(seed)
    action = np.minimum(rng.zipf(1.4, count), 80)
    axis = rng.choice(["quickly", "upwards", "outdoor", "gently"], count)
    is_usual = (rng.random(count) < 0.85) == (action % 2 == 0)
    frame = pd.DataFrame({"corpus": corpus, "clip_id": [f"{corpus}{row}" for row in range(count)]})
    frame["video"] = [f"{corpus}-video{row // rows_a_video}" for row in range(count)]
    frame["action"] = [f"action{number}" for number in action]
    frame["adverb"] = np.where(is_usual, axis, pd.Series(axis).map(ANTONYMS))
    frame["start"] = 0
    frame["end"] = rng.uniform(2, 30, count).round(1)
    frame["caption_count"] = 1
    if divisions:
        frame["split"] = rng.choice(divisions, count)
    return frame


def split(folder, frame, **options):
    frame.to_csv(folder / "t.csv", index=False)
    return adverb_mining.split(folder / "t.csv", folder / "out", **options)


def part(dataset, name, which):
    return pd.read_parquet(dataset.folder / "splits" / name / f"{which}.parquet")


def sides(rows):
    return rows.groupby(["corpus", "clustered_action", "clustered_adverb"]).size().to_dict()


def assert_balanced(rows):
    counts = sides(rows)
    assert counts
    for (corpus, action, adverb), count in counts.items():
        assert counts[corpus, action, ANTONYMS[adverb]] == count


@pytest.mark.parametrize("rows_a_video", [1, 3, 50])
def test_with_no_divisions_test_is_balanced_and_large_and_train_stays_skewed(tmp_path, rows_a_video):
    dataset = split(tmp_path, skewed(3000, rows_a_video=rows_a_video))
    test = part(dataset, "t-contrast", "test")
    train = part(dataset, "t-contrast", "train")
    assert_balanced(test)
    assert len(test) > 300  # all rows together hold about 800 that could be matched
    assert len(train) > 1000
    assert sides(train)["t", "action1", "slowly"] > 3 * sides(train)["t", "action1", "quickly"]
    for scores in adverb_mining.check(dataset.folder / "splits/t-contrast").splits[0].video_blind.values():
        assert scores["antonym_accuracy"] == pytest.approx(0.5, abs=1e-12)
        assert scores["antonym_accuracy_macro"] == pytest.approx(0.5, abs=1e-12)


def test_it_uses_every_match_outside_the_training_division_and_none_inside(tmp_path):
    frame = skewed(3000, divisions=["train", "validation", "test"])
    dataset = split(tmp_path, frame)
    test = part(dataset, "t-contrast", "test")
    assert_balanced(test)
    assert set(test.division) == {"validation", "test"}
    assert set(part(dataset, "t-contrast", "train").division) == {"train"}
    held = frame[frame.split != "train"].groupby(["action", "adverb"]).size().to_dict()
    assert len(test) == sum(
        min(rows, held.get((action, ANTONYMS[adverb]), 0)) for (action, adverb), rows in held.items()
    )
    record = dataset.splits["t-contrast"]
    assert sum(record["rows"].values()) + sum(record["dropped"].values()) + sum(record["unused"].values()) == 3000


def partners(tmp_path, lengths, captions):
    """Which of some rows of "quickly" is set against one ten-second row of "slowly"."""
    rows = {"clip_id": [f"c{place}" for place in range(len(lengths) + 1)], "end": [10, *lengths]}
    rows |= {"adverb": ["slowly"] + ["quickly"] * len(lengths), "caption_count": [1, *captions]}
    held = pd.DataFrame(rows).assign(corpus="t", action="hop", start=0, split="test")
    dataset = split(tmp_path, pd.concat([skewed(300, divisions=["train"]), held]))
    return part(dataset, "t-contrast", "test").query("clustered_adverb == 'quickly'").clip_id.tolist()


@pytest.mark.parametrize(
    ("lengths", "captions"), [([3, 11, 40], [1, 1, 1]), ([10, 10, 10], [1, 4, 2]), ([60, 10.2, 10], [3, 2, 1])]
)
def test_a_partner_is_near_in_length_and_has_more_captions(tmp_path, lengths, captions):
    assert partners(tmp_path, lengths, captions) == ["c2"]


def test_a_clip_with_both_adverbs_or_of_a_trained_video_is_not_tested(tmp_path):
    frame = skewed(1000, divisions=["train", "test"])
    first = split(tmp_path, frame)
    tested = part(first, "t-contrast", "test").clip_id.tolist()
    both = frame[frame.clip_id == tested[0]].assign(adverb=lambda rows: rows.adverb.map(ANTONYMS))
    trained = frame[frame.clip_id == tested[1]].assign(clip_id="another", split="train")
    shutil.rmtree(first.folder)
    test = part(split(tmp_path, pd.concat([frame, both, trained])), "t-contrast", "test")
    assert_balanced(test)
    assert set(test.clip_id).isdisjoint(tested[:2])


def test_check_tests_the_balance(tmp_path):
    dataset = split(tmp_path, skewed(600))
    folder = dataset.folder / "splits/t-contrast"
    part(dataset, "t-contrast", "test")[1:].to_parquet(folder / "test.parquet")
    assert [verdict.promise for verdict in adverb_mining.check(folder).splits[0].broken] == [BALANCE]


def test_a_corpus_that_is_all_training_division_has_no_contrast(tmp_path):
    reason = split(tmp_path, skewed(600, divisions=["train"])).skipped_splits["t-contrast"]
    assert "outside its training division" in reason


def test_pooled_splits_keep_each_corpus_to_its_own_divisions(tmp_path):
    frames = [skewed(900, "a", divisions=["train", "test"]), skewed(900, "b", seed=1)]
    dataset = split(tmp_path, pd.concat(frames))
    assert sorted(path.name for path in (dataset.folder / "annotations").iterdir()) == ["a.parquet", "b.parquet"]
    test = part(dataset, "pooled-seen", "test")
    assert set(test[test.corpus == "a"].division) == {"test"}
    assert 150 < (test.corpus == "b").sum() < 210
    assert_balanced(part(dataset, "pooled-contrast", "test"))
    assert set(part(dataset, "pooled-unseen-composition", "test").corpus) == {"a", "b"}
    assert adverb_mining.check(dataset.folder).passed


def test_corpora_that_give_one_clip_id_to_two_videos_are_not_pooled(tmp_path):
    frames = [skewed(300, name).assign(clip_id=range(300)) for name in "ab"]
    assert "is of different videos" in split(tmp_path, pd.concat(frames)).skipped_splits["pooled-seen"]


@pytest.fixture
def two_corpora(tmp_path):
    """One corpus has only "gently" and the other only "firmly", so each sets those rows aside."""
    paths = []
    for seed, adverb in enumerate(("gently", "firmly")):
        rows = [(f"{adverb}-{clip}", caption) for clip, caption in made_up(240, ["slowly", "quickly", adverb], seed)]
        paths.append(write_table(tmp_path / f"{adverb}.csv", rows))
    return paths


def test_rows_that_are_set_aside_serve_the_pool_in_every_later_run(tmp_path, two_corpora, cli):
    assert "firmly (0) and gently (" in cli("build", two_corpora[0], "--out", tmp_path / "out")
    assert set(pd.read_parquet(tmp_path / "out/set-aside/gently.parquet").clustered_adverb) == {"gently"}
    runs = [
        lambda: adverb_mining.build(two_corpora[1], tmp_path / "out"),
        lambda: adverb_mining.split(tmp_path / "out", seed=1),
        lambda: adverb_mining.split(tmp_path / "out", tmp_path / "copy"),
    ]
    for run in runs:
        dataset = run()
        assert set(dataset.splits["pooled-seen"]["antonyms"]) == {"gently", "firmly", "slowly", "quickly"}
        assert set(dataset.splits["firmly-seen"]["antonyms"]) == {"slowly", "quickly"}
        assert adverb_mining.check(dataset.folder).passed


def test_the_clips_and_the_export_of_a_dataset_cover_its_pooled_splits(tmp_path, two_corpora):
    dataset = adverb_mining.build(two_corpora, tmp_path / "out")
    pooled = part(dataset, "pooled-seen", "train")
    assert set(pooled.clip_id) <= {entry.id for entry in wanted_clips([dataset.folder])}
    exported = adverb_mining.export(dataset.folder, tmp_path / "export").folder
    assert "firmly/gently" in (exported / "README.md").read_text()
    (file,) = (exported / "data/gently-set-aside").iterdir()
    assert set(pooled.query("clustered_adverb == 'gently'").row_id) <= set(pd.read_parquet(file).row_id)


def test_a_pool_says_so_where_the_rows_set_aside_were_not_stored(tmp_path, two_corpora):
    assert not adverb_mining.build(two_corpora, tmp_path / "out").splits["pooled-seen"]["notes"]
    shutil.rmtree(tmp_path / "out/set-aside")
    (note,) = adverb_mining.split(tmp_path / "out").splits["pooled-seen"]["notes"]
    assert "did not store" in note


def test_another_vocabulary_may_lack_the_adverbs_set_aside_and_does_not_change_them(tmp_path, two_corpora):
    folder = adverb_mining.build(two_corpora, tmp_path / "out").folder
    (tmp_path / "clusters").mkdir()
    (tmp_path / "clusters/adverbs.toml").write_text('quickly = ["quickly"]\nslowly = ["slowly"]\n')
    (tmp_path / "clusters/antonyms.toml").write_text('quickly = "slowly"\n')
    narrow = adverb_mining.split(folder, clusters=tmp_path / "clusters").splits["pooled-seen"]
    assert "no antonym" in narrow["adverbs_left_out"]["gently"]["reason"]
    assert "gently" in adverb_mining.split(folder).splits["pooled-seen"]["antonyms"]


def test_a_video_of_two_pooled_corpora_follows_the_one_that_has_divisions(tmp_path):
    divided = skewed(900, "a", divisions=["train", "train", "test"])
    undivided = skewed(900, "b", seed=1)
    undivided.loc[:500, "video"] = divided.video[:501]
    dataset = split(tmp_path, pd.concat([divided, undivided]))
    test = part(dataset, "pooled-seen", "test")
    assert set(test[test.corpus == "a"].division) == {"test"}
    assert "shares a video with test or validation" not in dataset.splits["pooled-seen"]["dropped"]


def test_a_corpus_that_is_all_validation_division_is_drawn_by_video(tmp_path):
    dataset = split(tmp_path, skewed(1000, divisions=["validation"]))
    assert_balanced(part(dataset, "t-contrast", "test"))
    assert dataset.splits["t-seen"]["rows"] == {"train": 720, "validation": 80, "unlabelled": 0, "test": 200}


def test_a_small_contrast_test_is_pointed_out(tmp_path):
    frame = skewed(2000, rows_a_video=5)
    assert not split(tmp_path, frame).splits["t-contrast"]["notes"]
    shutil.rmtree(tmp_path / "out")
    frame.loc[200:, "video"] = "one-long-video"
    frame.loc[1999, "adverb"] = "neatly"  # so that training needs that video
    (note,) = split(tmp_path, frame).splits["t-contrast"]["notes"]
    assert note.startswith("test has only")


def test_target_only_accounts_for_every_row_of_the_target(tmp_path):
    source = skewed(600, "vatex", seed=1).query("adverb not in ('gently', 'firmly')")
    record = split(tmp_path, pd.concat([source, skewed(600, "b")])).splits["vatex-to-b-target-only"]
    assert list(record["adverbs_left_out"]) == ["firmly", "gently"]
    assert sum(record["rows"].values()) + sum(record["dropped"].values()) + sum(record["unused"].values()) == 600


def test_a_third_corpus_joins_the_pool(tmp_path, two_corpora):
    adverb_mining.build(two_corpora, tmp_path / "out")
    dataset = adverb_mining.build(write_table(tmp_path / "third.csv", made_up(100)), tmp_path / "out")
    assert dataset.splits["pooled-seen"]["corpora"] == ["firmly", "gently", "third"]


def test_splits_across_corpora_never_vanish_in_silence(sample_dataset, tmp_path, cli):
    folder = shutil.copytree(sample_dataset, tmp_path / "out")
    before = json.loads((folder / "manifest.json").read_text())["splits"]
    shown = cli("build", resources.SAMPLE / "msr-vtt", "--recipe", "paper", "--out", folder)
    gone = [name for name, entry in before.items() if "msr-vtt" in entry["corpora"] and len(entry["corpora"]) > 1]
    assert {"pooled-seen", "vatex-to-msr-vtt", "vatex-to-msr-vtt-target-only"} <= set(gone)
    for name in gone:
        assert f"Skipped {name}: vatex and msr-vtt cannot meet in a split, as they were made with different" in shown
    assert (folder / "splits/vatex-to-activitynet/test.parquet").exists()


def test_only_clips_says_what_it_cost(sample_dataset, tmp_path, cli):
    folder = shutil.copytree(sample_dataset, tmp_path / "out")
    rows = pd.read_parquet(folder / "annotations/vatex.parquet")
    (tmp_path / "clips").mkdir()
    for clip in rows.clip_id[20:]:
        (tmp_path / "clips" / f"{clip}.mp4").write_text("video")
    shown = cli("split", folder, "--only-clips", tmp_path / "clips")
    absent = (~rows.clip_id.isin(rows.clip_id[20:])).sum()
    assert f"of {len(rows)} rows. {absent} are of other clips" in shown
    assert "Skipped msr-vtt-seen: too few rows of msr-vtt are of the given clips" in shown


def test_a_split_across_corpora_names_the_adverbs_that_it_leaves_out(tmp_path, cli):
    target = skewed(600, "b").query("adverb not in ('gently', 'firmly')")
    source = skewed(600, "vatex", seed=1)
    dataset = split(tmp_path, pd.concat([source, target]))
    counts = source.adverb.value_counts()
    left_out = dataset.splits["vatex-to-b"]["adverbs_left_out"]
    assert list(left_out) == ["firmly", "gently"]
    assert (left_out["gently"]["rows"], left_out["gently"]["antonym_rows"]) == (counts.gently, counts.firmly)
    assert f"firmly ({counts.firmly}) and gently ({counts.gently})" in cli("split", dataset.folder)


def test_every_bundled_cluster_has_a_kind():
    kinds = load_kinds(ANTONYMS)
    assert kinds.keys() == ANTONYMS.keys()
    assert (kinds["slowly"], kinds["upwards"], kinds["indoor"]) == ("manner", "direction", "place")


def test_kinds_restrict_the_splits_and_leave_the_annotations_whole(tmp_path, cli):
    dataset = split(tmp_path, skewed(1000), kinds="manner")
    for record in dataset.splits.values():
        assert set(record["antonyms"]) <= {"quickly", "slowly", "gently", "firmly"}
    assert dataset.corpora["t"]["summary"]["adverbs"] == 8
    cli("split", dataset.folder, "--kinds", "Place, direction")
    assert set(part(dataset, "t-seen", "train").clustered_adverb) == {"upwards", "downwards", "outdoor", "indoor"}
    assert "--kinds has no 'speed'" in cli("split", dataset.folder, "--kinds", "speed", code=1)


def test_a_users_own_kinds_are_optional_and_travel_with_the_dataset(tmp_path):
    (tmp_path / "clusters").mkdir()
    (tmp_path / "clusters/kinds.toml").write_text('place = ["quickly"]\n')
    dataset = split(tmp_path, skewed(600), clusters=tmp_path / "clusters")
    assert adverb_mining.split(dataset.folder).splits["t-seen"]["kinds"] == {"quickly": "place", "slowly": "place"}
    with pytest.raises(InputError, match="No adverb is of the kind manner"):
        adverb_mining.split(dataset.folder, kinds="manner")
    (tmp_path / "clusters/kinds.toml").write_text('place = ["quickly"]\nmanner = ["slowly"]\n')
    with pytest.raises(InputError, match="of two kinds"):
        adverb_mining.split(dataset.folder, clusters=tmp_path / "clusters")


def test_validation_fits_the_label_budget(tmp_path):
    dataset = split(tmp_path, skewed(3000, divisions=["train", "validation", "validation", "test"]))
    smaller = set()
    for name in ("t-seen-2pct", "t-seen-5pct", "t-seen-20pct", "t-seen"):
        validation = part(dataset, name, "validation")
        assert len(validation) == dataset.splits[name]["rows"]["train"]
        assert validation.clustered_adverb.nunique() == 8
        assert smaller < set(validation.row_id)
        smaller = set(validation.row_id)


@pytest.mark.parametrize("videos", [20, 80])
def test_a_few_long_videos_get_their_test_share(tmp_path, videos):
    dataset = split(tmp_path, skewed(2000, rows_a_video=2000 // videos))
    for name in ("t-seen", "t-unseen-composition"):
        assert dataset.splits[name]["rows"]["test"] / 2000 == pytest.approx(0.2, abs=0.03)
    assert adverb_mining.check(dataset.folder).passed


def test_a_small_test_part_is_pointed_out(tmp_path, cli):
    frame = skewed(300)
    frame.loc[40:, "action"] = frame.clip_id[40:]  # a pair with one row cannot be both trained and tested
    assert "t-seen: test has only" in cli("split", split(tmp_path, frame).folder)


def test_pseudo_labels_only_ever_train(tmp_path):
    frame = skewed(1000, rows_a_video=2)
    frame.loc[::3, "caption_count"] = 0
    dataset = split(tmp_path, frame)
    for name in dataset.splits:
        for which in ("test", "validation"):
            assert part(dataset, name, which).caption_count.min() == 1
    assert (part(dataset, "t-seen", "train").caption_count == 0).sum() > 150
    assert adverb_mining.check(dataset.folder).passed
    shutil.rmtree(dataset.folder)
    alone = split(tmp_path, frame.assign(caption_count=0))
    assert not alone.splits
    assert "a model's prediction" in alone.skipped_splits["t-seen"]
