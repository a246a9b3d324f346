"""`clean`, on model-written splits in the authors' layout and on the real ones."""

import itertools
import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from inputs import contents, write_table

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.dataset.comparison.judging import CaptionJudge
from adverb_mining.dataset.splits.waivers import WAIVABLE
from adverb_mining.mining.runner import Runner
from adverb_mining.schema import ACTIONS_ONLY, PARTS

HEADER = ("clip_id", "youtube_id", "action", "adverb", "caption", "clustered_action", "clustered_adverb")
ADVERBS = ("slowly", "quickly", "gently", "firmly")
PAIRS_TRAINED = "every test pair is in the fully labelled training rows"


def row(clip, action="walk", adverb="slowly", *, video=None, caption=None, label=None):
    if caption is None:
        caption = f"A man {action}s {adverb}."
    return (clip, video or f"video-{clip}", action, adverb, caption, *(label or (action, adverb)))


def sound(prefix, count, actions=("walk", "swim"), adverbs=ADVERBS):
    """Rows that the recipe finds, each of its own video."""
    pairs = itertools.cycle(itertools.product(actions, adverbs))
    return [row(f"{prefix}{number}", *next(pairs)) for number in range(count)]


def make_split(folder, header=HEADER, **parts):
    folder.mkdir(parents=True)
    for part, rows in ({"train": sound("train", 80), "test": sound("test", 16)} | parts).items():
        write_table(folder / f"{part}.csv", rows, header)
    return folder


def read(cleaned, part, name=None):
    name = name or next(iter(cleaned.splits))
    return pd.read_parquet(cleaned.folder / "splits" / name / f"{part}.parquet")


def reasons(cleaned):
    return {(entry["part"], entry["clip_id"]): entry["reason"] for entry in cleaned.dropped.to_pylist()}


@pytest.fixture
def clean(tmp_path):
    """Make one split and clean it. The result must pass `check`."""

    def run(name="seen", **parts):
        cleaned = adverb_mining.clean(make_split(tmp_path / name, **parts), tmp_path / "out", workers=1)
        assert adverb_mining.check(cleaned.folder).passed
        return cleaned

    return run


def test_a_row_that_its_caption_does_not_bear_out_is_dropped_from_any_part(clean):
    negated = row("negated", caption="A man does not walk slowly.")
    absent = row("absent", caption="A man sits on a bench.")
    misfiled = row("misfiled", "shake", "violently", label=("shake", "gently"))
    cleaned = clean(
        train=[negated, *sound("train", 80)], unlabelled=[absent, *sound("u", 8)], test=[misfiled, *sound("test", 16)]
    )
    listed = pd.read_csv(cleaned.dropped_file, keep_default_na=False)
    assert listed[["split", "part", "clip_id", "reason", "rule", "detail"]].to_numpy().tolist() == [
        ["seen", "train", "negated", "rejected", cleaned.dropped["rule"][0].as_py(), ""],
        ["seen", "unlabelled", "absent", "no candidate", "", ""],
        ["seen", "test", "misfiled", "other clusters", "", "shake firmly"],
    ]
    assert "negat" in listed.rule[0]
    assert list(read(cleaned, "test").clip_id) == [f"test{number}" for number in range(16)]
    assert list(read(cleaned, "unlabelled").columns) == ACTIONS_ONLY.names
    assert cleaned.corpora["seen"]["summary"]["rows"] == 80 + 8 + 16
    assert cleaned.corpora["seen"]["recipe"]["name"] == "clean"


def test_another_word_for_the_right_cluster_is_kept_as_it_is(clean):
    cleaned = clean(test=[row("chop", "chop", "fast", caption="A man chops an onion fast."), *sound("test", 16)])
    assert not reasons(cleaned)
    assert list(read(cleaned, "test").loc[0, ["clustered_action", "clustered_adverb"]]) == ["chop", "fast"]


def test_a_note_says_when_the_vocabulary_lacks_many_rows_words(clean):
    cleaned = clean(train=sound("odd", 4, adverbs=["zestfully"]) + sound("train", 80))
    assert cleaned.splits["seen"]["notes"] == [
        "4 dropped rows may be right: the recipe's vocabulary lacks their words (zestfully)"
    ]


def test_leaks_are_mended_outside_test(clean):
    cleaned = clean(
        train=[row("a", video="video-test0"), row("test1", video="other"), *sound("train", 80)],
        unlabelled=[row("b", video="https://example.org/x"), row("c", video="video-test2.mp4")],
    )
    assert reasons(cleaned) == dict.fromkeys(
        [("train", "a"), ("train", "test1"), ("unlabelled", "c")], "shares a video with test"
    )
    assert len(read(cleaned, "test")) == 16


def test_a_test_row_that_is_dropped_costs_train_nothing(clean):
    wrong = row("wrong", video="video-train0", caption="A man sits.")
    assert list(reasons(clean(test=[wrong, *sound("test", 16)]))) == [("test", "wrong")]


def test_unseen_compositions_lose_the_training_rows_that_give_a_pair_away(clean):
    train = [row("same", "dance", "slowly"), row("opposite", "dance", "quickly"), *sound("train", 80)]
    test = sound("test", 4, ["dance"], ["slowly"])
    cleaned = clean("unseen_compositions", train=train, test=test, unlabelled=[row("u", "dance", "slowly")])
    assert reasons(cleaned) == {
        ("train", "same"): "its pair is in test",
        ("train", "opposite"): "its action is in test with the antonym",
    }
    assert list(read(cleaned, "unlabelled").clip_id) == ["u"]


def test_validation_is_a_tenth_of_train_in_whole_videos_with_every_adverb(clean):
    train = [(clip, f"video{number // 2}", *rest) for number, (clip, _, *rest) in enumerate(sound("train", 200))]
    unlabelled = [row(f"u{number}", video=f"video{number}") for number in range(100)]
    cleaned = clean(train=train, unlabelled=unlabelled)
    validation = read(cleaned, "validation")
    assert len(validation) == 20
    assert set(validation.clustered_adverb) == set(ADVERBS)
    assert sorted([*validation.clip_id, *read(cleaned, "train").clip_id]) == sorted(entry[0] for entry in train)
    assert list(reasons(cleaned).values()) == ["shares a video with validation"] * 10
    assert cleaned.splits["seen"]["not_promised"] == {}


@pytest.mark.parametrize(("rows", "held_out"), [(4, 0), (6, 2), (8, 4), (12, 4)])
def test_a_tiny_train_keeps_every_adverb_and_is_no_smaller_than_validation(clean, rows, held_out):
    cleaned = clean(train=sound("train", rows, ["walk"]))
    assert len(read(cleaned, "validation")) == held_out
    assert set(read(cleaned, "train").clustered_adverb) == set(ADVERBS)
    assert ("validation has every adverb" in cleaned.splits["seen"]["not_promised"]) == (held_out < 4)


def test_a_long_video_does_not_take_validation_past_the_budget(clean):
    long = [(clip, "long", *rest) for clip, _, *rest in sound("long", 60)]
    cleaned = clean(train=long + sound("train", 4, ["walk"]))
    assert "long" not in set(read(cleaned, "validation").youtube_id)


def test_a_validation_part_is_kept_and_mended(clean):
    validation = [row("leaky", video="video-test0"), row("v", video="video-train0"), *sound("val", 4)]
    cleaned = clean(val=validation)
    assert reasons(cleaned) == {
        ("validation", "leaky"): "shares a video with test",
        ("train", "train0"): "shares a video with validation",
    }
    assert len(read(cleaned, "validation")) == 5


def test_a_prediction_never_moves_to_validation(tmp_path):
    train = [(*entry, int(number < 16)) for number, entry in enumerate(sound("train", 80))]
    test = [(*entry, 1) for entry in sound("test", 8)]
    make_split(tmp_path / "seen", (*HEADER, "caption_count"), train=train, test=test)
    validation = read(adverb_mining.clean(tmp_path / "seen", tmp_path / "out"), "validation")
    assert list(validation.caption_count) == [1] * 8


@pytest.mark.parametrize("seed", range(3))
def test_nested_fractions_stay_nested(tmp_path, seed):
    rows = sound("train", 200)
    sizes = (8, 24, 80, 200)
    for size in sizes:
        make_split(tmp_path / "in" / f"vatex_adverbs_{size}", train=rows[:size], unlabelled=rows[size:])
    cleaned = adverb_mining.clean(tmp_path / "in", tmp_path / "out", seed=seed)
    trained = [set(read(cleaned, "train", f"vatex-seen-{size}pct").clip_id) for size in sizes]
    assert all(smaller < larger for smaller, larger in itertools.pairwise(trained))
    assert list(map(len, trained)) == [4, 20, 72, 180]


def test_rows_without_captions_are_kept_and_mended_and_credited_to_no_recipe(tmp_path, cli):
    parts = {"train": [row("a", video="video-test0"), *sound("train", 80)], "test": sound("test", 16)}
    parts = {part: [entry[:4] for entry in rows] for part, rows in parts.items()}
    make_split(tmp_path / "seen", HEADER[:4], **parts)
    assert "96 of its 96 rows have no caption" in cli("clean", tmp_path / "seen", "--out", tmp_path / "out")
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert manifest["splits"]["seen"]["dropped"] == {"shares a video with test": 1}
    assert "recipe" not in manifest["corpora"]["seen"]


def test_unlabelled_rows_that_have_no_adverb_are_kept(clean):
    cleaned = clean(unlabelled=[("u", "video-u", "walk", "", "", "walk", "")])
    assert list(read(cleaned, "unlabelled").clip_id) == ["u"]
    assert list(cleaned.splits["seen"]["not_promised"]) == ["row ids join unlabelled to the annotations"]


def test_what_cannot_hold_is_not_promised_and_a_leak_is_never_waived(clean, cli):
    cleaned = clean(test=[row("new", "dance"), *sound("test", 16)])
    folder = cleaned.folder / "splits/seen"
    assert f"Not promised: {PAIRS_TRAINED} (1 of 9 test pairs" in cli("check", folder)
    assert PAIRS_TRAINED in cleaned.report.read_text(encoding="utf-8")
    assert json.loads(cli("check", folder, "--json"))["splits"][0]["not_promised"][0]["rows"] == 1

    record = json.loads((folder / "split.json").read_text())
    record["not_promised"]["no video of test is in train"] = "as we like"
    (folder / "split.json").write_text(json.dumps(record))
    shutil.copy(folder / "test.parquet", folder / "train.parquet")
    assert "BROKEN  no video of test is in train" in cli("check", folder, code=1)


def test_each_waivable_promise_is_a_real_one(sample_dataset):
    promises = set()
    for split in adverb_mining.check(sample_dataset).splits:
        promises.update(verdict.promise for verdict in split.verdicts)
    assert promises >= WAIVABLE


def test_splits_get_distinct_names(tmp_path):
    names = {
        "seen_compositions/MSR-VTT_Adverbs": "msr-vtt-seen",
        "without_unlabelled/unseen_domains/vatex2msrvtt": "vatex-to-msr-vtt-no-unlabelled",
        "old/Fold 1": "old-fold-1",
        "new/fold_1": "new-fold-1",
        "new/fold-1": "new-fold-1-2",
        "#": "split",
    }
    for path in names:
        make_split(tmp_path / "in" / path)
    cleaned = adverb_mining.clean(tmp_path / "in", tmp_path / "out")
    assert sorted(cleaned.splits) == sorted(names.values())
    assert adverb_mining.check(cleaned.folder).passed
    assert len(adverb_mining.export(cleaned.folder, tmp_path / "export").splits) == len(names)


def test_files_that_each_number_their_rows_from_one_do_not_mix_them_up(tmp_path):
    parts = {"train": sound("train", 40), "unlabelled": sound("u", 8, ["dance"]), "test": sound("test", 8)}
    parts["test"][0] = row("wrong", caption="A man sits.")
    for part, rows in parts.items():
        parts[part] = [(number, "../elsewhere", *entry) for number, entry in enumerate(rows)]
    make_split(tmp_path / "seen", ("row_id", "corpus", *HEADER), **parts)
    cleaned = adverb_mining.clean(tmp_path / "seen", tmp_path / "out")
    assert list(reasons(cleaned)) == [("test", "wrong")]
    annotations = pd.read_parquet(cleaned.folder / "annotations/elsewhere.parquet").set_index("row_id")
    unlabelled = read(cleaned, "unlabelled")
    assert list(annotations.clip_id[unlabelled.row_id]) == list(unlabelled.clip_id)


def test_each_caption_is_mined_once_across_splits(tmp_path, monkeypatch):
    mined = []
    real = Runner.map

    def recording(runner, job, shards):
        shards = list(shards)
        mined.extend(itertools.chain(*shards))
        return real(runner, job, shards)

    monkeypatch.setattr(Runner, "map", recording)
    for name in ("a", "b"):
        make_split(tmp_path / "in" / name)
    adverb_mining.clean(tmp_path / "in", tmp_path / "out")
    assert len(mined) == len(set(mined)) == 8


def test_columns_and_encoding(tmp_path, cli):
    folder = make_split(tmp_path / "seen", (*HEADER[:4], "words", *HEADER[5:]), test=[row("é", caption="He sits.")])
    with (folder / "test.csv").open("a", encoding="utf-8") as file:
        file.write(",".join(row("fine")))
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().decode().encode("cp1252"))
    output = cli("clean", folder, "--out", tmp_path / "out", "--caption-column", "words", "--encoding", "cp1252")
    assert "no candidate" in output
    assert list(pd.read_csv(tmp_path / "out/dropped.csv").clip_id) == ["é"]


def test_the_list_of_dropped_rows_holds_no_formula(clean):
    cleaned = clean(test=[row("-a", caption="=1+1"), *sound("test", 16)])
    listed = pd.read_csv(cleaned.dropped_file)
    assert list(listed.loc[0, ["clip_id", "caption"]]) == ["'-a", "'=1+1"]


def test_a_split_that_loses_a_whole_part_is_skipped(tmp_path):
    make_split(tmp_path / "in/good")
    make_split(tmp_path / "in/leaky", train=sound("test", 16))
    cleaned = adverb_mining.clean(tmp_path / "in", tmp_path / "out")
    assert cleaned.skipped_splits == {"leaky": "no row of its train part is left (shares a video with test 16)"}
    assert list(cleaned.splits) == ["good"]
    with pytest.raises(InputError, match="leaky: no row of its train part"):
        adverb_mining.clean(tmp_path / "in/leaky", tmp_path / "none")
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(("name", "message"), [("absent", "not a folder"), ("empty", "no train and test files")])
def test_a_folder_without_a_split_is_refused(tmp_path, name, message):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=message):
        adverb_mining.clean(tmp_path / name, tmp_path / "out")


def test_a_seed_decides_all_and_the_input_stays_as_it_is(tmp_path):
    source = make_split(tmp_path / "seen")
    before = contents(source)
    first = contents(adverb_mining.clean(source, tmp_path / "out").folder)
    other = contents(adverb_mining.clean(source, tmp_path / "out", seed=1).folder)
    assert other["splits/seen/validation.parquet"] != first["splits/seen/validation.parquet"]
    assert other["splits/seen/test.parquet"] == first["splits/seen/test.parquet"]
    assert contents(adverb_mining.clean(source, tmp_path / "out").folder) == first
    assert contents(source) == before


def test_cleaning_a_cleaned_folder_changes_no_row(clean, tmp_path):
    once = clean(train=[row("a", video="video-test0"), *sound("train", 80)], unlabelled=sound("u", 8))
    twice = adverb_mining.clean(once.folder, tmp_path / "again")
    assert not len(twice.dropped)
    for part in PARTS:
        assert read(twice, part).equals(read(once, part))


def test_no_kind_of_dataset_replaces_another(clean, tmp_path, sample_dataset, monkeypatch):
    cleaned = clean()
    build = shutil.copytree(sample_dataset, tmp_path / "build")
    other = make_split(tmp_path / "other", train=sound("other", 40))
    before = contents(tmp_path)
    monkeypatch.delattr(CaptionJudge, "reasons")  # each refusal comes before the mining
    for out, message in (
        (build, "a dataset of your own"),
        (other, "overlaps the input"),
        (other / "cleaned", "overlaps the input"),
        (tmp_path, "overlaps the input"),
        (cleaned.folder, "cleaned from another folder, seen"),
    ):
        with pytest.raises(OutputError, match=message):
            adverb_mining.clean(other, out)
    with pytest.raises(OutputError, match="holds cleaned splits"):
        adverb_mining.build("sample", cleaned.folder)
    with pytest.raises(OutputError, match="holds cleaned splits"):
        adverb_mining.split(cleaned.folder)
    with pytest.raises(OutputError, match="holds cleaned splits"):
        adverb_mining.download_published(tmp_path / "no-copy", cleaned.folder)
    assert contents(tmp_path) == before

    monkeypatch.undo()
    assert list(adverb_mining.clean(other, cleaned.folder, replace=True).splits) == ["other"]
    assert not (cleaned.folder / "splits/seen").exists()


def test_a_build_of_the_papers_recipe_is_cleaned_with_its_hidden_adverbs(tmp_path):
    build = adverb_mining.build("sample", tmp_path / "build", recipe="paper")
    cleaned = adverb_mining.clean(build.folder, tmp_path / "out")
    assert set(cleaned.splits) | set(cleaned.skipped_splits) == set(build.splits)
    assert "unlabelled" in cleaned.dropped["part"].to_pylist()
    assert adverb_mining.check(cleaned.folder).passed
    assert all(corpus["sample"] for corpus in cleaned.corpora.values())


def test_the_original_features_train_a_split_whose_adverb_has_lost_its_rows(clean, tmp_path):
    pytest.importorskip("torch")
    wrong = [row(f"wrong{number}", adverb=adverb, caption="He sits.") for number, adverb in enumerate(ADVERBS[2:] * 4)]
    parts = {
        "train": wrong + sound("train", 40, adverbs=ADVERBS[:2]),
        "unlabelled": sound("u", 16, adverbs=ADVERBS[:2]),
        "test": sound("test", 12, adverbs=ADVERBS[:3]),
    }
    cleaned = clean(**parts)
    assert list(cleaned.splits["seen"]["adverbs_left_out"]) == ["firmly"]
    assert cleaned.splits["seen"]["not_promised"]["train has every adverb"] == "it lacks gently"

    rng = np.random.default_rng(0)
    clips = [(entry[0], {"plain": rng.normal(size=(3, 8))}) for entry in itertools.chain(*parts.values())]
    adverb_mining.write_store(tmp_path / "features", clips, {"motion": 8}, {})
    (tmp_path / "glove.txt").write_text("walk 1 0 0\nswim 0 1 0\n")
    folder = cleaned.folder / "splits/seen"
    settings = {"word_vectors": tmp_path / "glove.txt", "epochs": 2, "dimension": 8}
    trained = adverb_mining.train(folder, tmp_path / "features", tmp_path / "run", **settings)
    assert np.isfinite([trained.test.antonym_accuracy_macro, trained.test.map_macro]).all()
    assert adverb_mining.evaluate(folder, run=tmp_path / "run").rows == 12


def test_the_release_passes_every_check_once_cleaned(shared, tmp_path):
    published = adverb_mining.download_published(shared / "data/published", tmp_path / "published")
    cleaned = adverb_mining.clean(published.folder, tmp_path / "out")
    assert list(cleaned.splits) == list(published.splits)
    assert adverb_mining.check(cleaned.folder).passed
    for name, split in cleaned.splits.items():
        assert sum(split["rows"].values()) + sum(split["dropped"].values()) == sum(
            published.splits[name]["rows"].values()
        )
        assert 0 < split["rows"]["validation"] <= split["rows"]["train"]
    dropped = cleaned.dropped.to_pandas()
    assert not dropped[dropped.part == "test"].reason.str.contains("shares|in test").any()
    assert cleaned.corpora["howto100m"]["summary"] == published.corpora["howto100m"]["summary"]

    card = (adverb_mining.export(cleaned.folder, tmp_path / "export").folder / "README.md").read_text(encoding="utf-8")
    assert "Doughty and Snoek, CVPR 2022, from hazeld/PseudoAdverbs" in card
    assert "less the rows that adverb-mining clean drops" in card
    with pytest.raises(OutputError, match="holds the published release"):
        adverb_mining.clean(cleaned.folder, published.folder)


def test_regadas_splits_pass_every_check_once_cleaned(shared, tmp_path):
    with zipfile.ZipFile(shared / "data/published/regada-splits.zip") as archive:
        archive.extractall(tmp_path / "regada")
    cleaned = adverb_mining.clean(tmp_path / "regada", tmp_path / "out")
    assert sorted(cleaned.splits) == ["activitynet-seen", "msr-vtt-seen", "vatex-seen"]
    assert adverb_mining.check(cleaned.folder).passed
