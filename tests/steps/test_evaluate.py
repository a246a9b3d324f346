import hashlib
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from toy_task import ADVERBS, WIDTH, make_toy

import adverb_mining
from adverb_mining import InputError


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return make_toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture
def wide(toy):
    """Right on every row but those of one adverb, which lose to their antonym."""
    rows = toy.rows("test")
    scores = {adverb: np.where(rows["clustered_adverb"] == adverb, 0.75, 0.25) for adverb in ADVERBS}
    scores["slowly"] = np.where(rows["clustered_adverb"] == "slowly", -1.5, 0.25)
    return pd.DataFrame({"clip_id": rows["clip_id"], "action": rows["clustered_action"]} | scores)


def unpacked(archive, inside, folder):
    with zipfile.ZipFile(archive) as files:
        names = [name for name in files.namelist() if f"{inside}/" in name]
        files.extractall(folder, names)
    return (folder / names[-1]).parent


def test_the_count_prior_gives_the_published_figures_without_torch(shared, tmp_path):
    split = unpacked(shared / "data/published/regada-splits.zip", "VATEX_Adverbs", tmp_path)
    script = "import sys; sys.modules['torch'] = None; from adverb_mining.cli import main; main()"
    command = [sys.executable, "-c", script, "evaluate", split, "--prior", "counts", "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    rounded = [round(result[name], 3) for name in ("map_weighted", "map_macro", "antonym_accuracy")]
    assert rounded == [0.216, 0.086, 0.752]


def test_the_normalised_prior_on_the_papers_split(shared, tmp_path):
    inside = "without_unlabelled/seen_compositions/vatex_adverbs"
    split = unpacked(shared / "data/published/splits.zip", inside, tmp_path)
    assert round(adverb_mining.evaluate(split, prior="normalised").antonym_accuracy_macro, 3) == 0.696


def test_our_own_splits_are_scored_with_a_table_by_adverb(cli, sample_dataset):
    printed = cli("evaluate", sample_dataset / "splits/vatex-seen", "--prior", "counts")
    assert all(text in printed for text in ("quickly", "95% interval", "normalised prior", "mAP, macro"))


def test_a_predictions_file_wide_or_long_in_any_order(toy, wide, tmp_path):
    long = wide.melt(["clip_id", "action"], var_name="Adverb", value_name="Score")
    extra = wide[:1].assign(clip_id="elsewhere")
    pd.concat([wide[::-1], extra, wide[:2]]).to_csv(tmp_path / "wide.csv")
    wide.to_csv(tmp_path / "german.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    long.to_parquet(tmp_path / "long.parquet")
    long.to_json(tmp_path / "long.jsonl", orient="records", lines=True)
    for path in tmp_path.iterdir():
        result = adverb_mining.evaluate(toy.split, predictions=path)
        assert (result.antonym_accuracy, result.map_macro) == (0.75, (3 + 0.25) / 4)
        accuracies = {metrics.adverb: metrics.antonym_accuracy for metrics in result.by_adverb}
        assert accuracies == dict.fromkeys(ADVERBS, 1) | {"slowly": 0}
        assert result.gains["normalised"].antonym_accuracy == 0.25
        assert 0.5 < result.intervals["antonym_accuracy"][0] < 0.75 < result.intervals["antonym_accuracy"][1] < 1


def test_adverbs_with_no_scores_beat_those_not_listed(toy, tmp_path):
    assert adverb_mining.evaluate(toy.split, predictions=toy.split / "test.csv").map_macro == 1
    toy.rows("test").assign(clustered_adverb="quickly").to_csv(tmp_path / "same.csv")
    assert adverb_mining.evaluate(toy.split, predictions=tmp_path / "same.csv").antonym_accuracy == 0.5


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table[1:], "no prediction for 1 of the 48 rows, such as clip test-cook-quickly-0"),
        (lambda table: table[:0], "no prediction for 48"),
        (lambda table: table.drop(columns="slowly"), "no column is named slowly"),
        (lambda table: table.drop(columns="action"), "no column is named clustered_action"),
        (lambda table: table.replace(-1.5, np.nan), "slowly is not a number"),
        (lambda table: table.astype(str).replace("-1.5", "high"), r"3: slowly is not a number \('high'\)"),
        (lambda table: pd.concat([table, table[:1].assign(slowly=9)]), "50: repeats an earlier row"),
        (lambda table: table[["clip_id", "action"]].assign(adverb="fast"), r"unknown adverb \('fast'\)"),
    ],
)
def test_a_faulty_predictions_file_is_refused(toy, wide, tmp_path, spoil, message):
    spoil(wide).to_csv(tmp_path / "mine.csv", index=False)
    with pytest.raises(InputError, match=message):
        adverb_mining.evaluate(toy.split, predictions=tmp_path / "mine.csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to score"),
        ({"prior": "counts", "predictions": "mine.csv"}, "Say what to score"),
        ({"prior": "uniform"}, "No prior is named"),
        ({"prior": "counts", "part": "validation"}, "no validation rows"),
        ({"run": "nowhere"}, "not a run"),
    ],
)
def test_bad_options(toy, options, message):
    with pytest.raises(InputError, match=message):
        adverb_mining.evaluate(toy.split, **options)


def test_a_run_is_scored_on_another_split_whose_actions_are_new(toy, tmp_path):
    run = toy.train(tmp_path / "run").folder
    other = make_toy(tmp_path / "other")
    (other.split / "unlabelled.csv").unlink()
    for part in ("train", "test"):
        rows = other.rows(part).query("clustered_adverb in ('upwards', 'downwards')")
        rows.replace("cook", "simmer").to_csv(other.split / f"{part}.csv")
    result = adverb_mining.evaluate(other.split, run=run)
    assert result.rows == 24 and result.antonym_accuracy > 0.9
    other.rows("test").replace("upwards", "gently").to_csv(other.split / "test.csv")
    with pytest.raises(InputError, match="not trained for the adverb 'firmly'"):
        adverb_mining.evaluate(other.split, run=run)


def test_a_run_is_not_scored_on_videos_that_it_trained_on(toy, tmp_path, cli):
    run = toy.train(tmp_path / "run").folder
    other = make_toy(tmp_path / "other")
    other.rows("train").to_csv(other.split / "test.csv")
    assert "test rows are of videos that" in cli("evaluate", other.split, "--run", run, code=1)
    cli("evaluate", other.split, "--run", run, "--allow-seen-videos")


def test_a_run_that_stored_its_videos_as_they_were_written_still_knows_them(toy, tmp_path):
    run = toy.train(tmp_path / "run").folder
    file_names = [f"{video}.mp4" for video in json.loads((run / "videos.json").read_text())]
    content = json.dumps(file_names).encode()
    (run / "videos.json").write_bytes(content)
    manifest = json.loads((run / "manifest.json").read_text())
    manifest["files"]["videos.json"] = hashlib.sha256(content).hexdigest()
    (run / "manifest.json").write_text(json.dumps(manifest))
    other = make_toy(tmp_path / "other")
    other.rows("train").to_csv(other.split / "test.csv")
    with pytest.raises(InputError, match="test rows are of videos that"):
        adverb_mining.evaluate(other.split, run=run)


def test_paired_accuracy_leads_and_is_broken_down_by_pair_and_kind(toy, wide, tmp_path, cli):
    # Among the clips of one action, those of "slowly" now lean to "quickly" more than its own do.
    wide.to_csv(tmp_path / "mine.csv")
    printed = cli("evaluate", toy.split, "--predictions", tmp_path / "mine.csv")
    assert "Paired accuracy 0.500 (95% interval 0." in printed.split("\n\n")[0]
    assert "48 test rows in 6 groups" in printed

    result = adverb_mining.evaluate(toy.split, predictions=tmp_path / "mine.csv")
    assert next(iter(result.as_dict())) == "paired_accuracy"
    pairs = [(pair.adverb, pair.kind, pair.paired_accuracy, pair.paired_rows) for pair in result.by_pair]
    assert pairs == [("downwards", "direction", 1, 24), ("quickly", "manner", 0, 24)]
    manner, direction = result.by_kind
    assert (manner.kind, manner.paired_accuracy, manner.antonym_accuracy, manner.map_macro) == ("manner", 0, 0.5, 0.625)
    assert (direction.paired_accuracy, direction.antonym_accuracy, direction.paired_groups) == (1, 1, 3)
    assert manner.intervals["paired_accuracy"] == result.by_pair[1].interval
    assert direction.priors["counts"].antonym_accuracy == 0.5
    low, high = result.intervals["paired_accuracy"]
    assert result.gains["counts"].intervals["paired_accuracy"] == (low - 0.5, high - 0.5)


def test_adverbs_of_no_kind_are_shown_apart(tmp_path, cli):
    toy = make_toy(tmp_path)
    (toy.split / "antonyms.csv").write_text("adverb,antonym\nquickly,slowly\noddly,normally\n")
    for part in ("train", "unlabelled", "test"):
        rows = toy.rows(part).replace({"upwards": "oddly", "downwards": "normally"})
        rows.to_csv(toy.split / f"{part}.csv", index=False)
    result = adverb_mining.evaluate(toy.split, prior="counts")
    assert [(metrics.kind, metrics.rows) for metrics in result.by_kind] == [("manner", 24), (None, 24)]
    assert "no kind" in cli("evaluate", toy.split, "--prior", "counts")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_test_part_with_no_group_says_so(tmp_path, cli):
    toy = make_toy(tmp_path)
    rows = toy.rows("test")
    one_sided = pd.concat([rows.query("clustered_adverb == 'slowly'"), rows.query("clustered_adverb == 'upwards'")[:1]])
    one_sided.to_csv(toy.split / "test.csv", index=False)
    assert "No paired accuracy" in cli("evaluate", toy.split, "--prior", "counts")
    assert "No paired accuracy" in cli("check", toy.split, code=1)
    printed = cli("evaluate", toy.split, "--prior", "counts", "--json")
    assert "NaN" not in printed
    result = json.loads(printed)
    assert (result["paired_accuracy"], result["intervals"]["paired_accuracy"], result["paired_rows"]) == (None, None, 0)
    assert result["gains"]["counts"]["paired_accuracy"] is None


@pytest.mark.parametrize("prior", ["normalised", "counts"])
def test_a_prior_gets_exactly_a_half(sample_dataset, prior):
    result = adverb_mining.evaluate(sample_dataset / "splits/vatex-seen", prior=prior)
    assert (result.paired_accuracy, result.intervals["paired_accuracy"]) == (0.5, (0.5, 0.5))


def test_a_run_that_is_shown_one_picture_gets_exactly_a_half(toy, tmp_path):
    """Clips of different lengths are padded and summed differently, which moves the scores' last digits."""
    trained = toy.train(tmp_path / "run")
    assert trained.test.paired_accuracy > 0.9
    rng = np.random.default_rng(0)
    picture = rng.normal(size=WIDTH)
    clips = [(clip, {"plain": np.tile(picture, (rng.integers(1, 40), 1))}) for clip in toy.rows("test")["clip_id"]]
    adverb_mining.write_store(tmp_path / "same", clips, {"motion": WIDTH}, {})
    result = adverb_mining.evaluate(trained.folder, features=tmp_path / "same")
    assert {pair.paired_accuracy for pair in result.by_pair} == {0.5}


def test_a_corpus_column_tells_apart_the_predictions_for_clips_of_one_id(tmp_path):
    toy = make_toy(tmp_path)
    rows = toy.rows("test").assign(corpus="one")
    opposed = rows.assign(corpus="other").replace({"quickly": "slowly", "slowly": "quickly"})
    pd.concat([rows, opposed]).to_csv(toy.split / "test.csv", index=False)
    assert adverb_mining.evaluate(toy.split, predictions=toy.split / "test.csv").antonym_accuracy == 1
