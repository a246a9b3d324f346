import json

import numpy as np
import pandas as pd
import pytest
from toy_task import ACTIONS, make_toy

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.baseline.concepts import concept_scores
from adverb_mining.dataset.annotation_files import read_annotations

CLIP = "test-cook-slowly-1"


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return make_toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="module")
def run(toy):
    return toy.train(toy.folder / "run", epochs=30).folder


def test_likely_adverbs_of_a_clip_and_action(cli, run):
    predictions = json.loads(cli("predict", run, CLIP, "--action", "Cook", "--json"))["guesses"]
    assert [prediction["rank"] for prediction in predictions] == [1, 2]
    assert "slowly" in {prediction["adverb"] for prediction in predictions}
    assert predictions[0]["confidence"] >= predictions[1]["confidence"] > 0.5
    assert "slowly" in cli("predict", run, CLIP, "--action", "cook")
    assert "more, which --json gives" in cli("predict", run, "--action", "cook")


def test_an_unknown_action_is_described_by_the_nearest_known_pairs(cli, toy, run):
    clips = toy.rows("unlabelled").query("clustered_action == 'cook' and clustered_adverb == 'slowly'")["clip_id"]
    result = adverb_mining.predict(run, clips, action="simmer")
    assert result.descriptions["simmer"][0] == "cook slowly"
    assert set(result.guesses.to_pandas().query("rank == 1")["action"]) == {"cook"} and not len(result.pseudo_labels)
    assert "nearest to: cook slowly" in cli("predict", run, *clips, "--action", "simmer")


def test_each_row_keeps_its_own_action_known_or_not(run, tmp_path):
    rows = [("test-run-quickly-4", "run"), (CLIP, "simmer"), ("test-throw-quickly-8", "throw"), (CLIP, "simmer")]
    pd.DataFrame(rows, columns=["clip_id", "action"]).to_csv(tmp_path / "rows.csv")
    predictions = adverb_mining.predict(run, rows=tmp_path / "rows.csv", top=1).guesses.to_pandas()
    assert list(zip(predictions["clip_id"], predictions["given_action"], strict=True)) == rows[:3]
    assert predictions["action"].tolist() == ["run", "cook", "throw"]


def test_with_no_action_the_pairs_are_those_that_search_would_rank_first(run):
    predictions = adverb_mining.predict(run, top=1).guesses.to_pandas()
    concepts = concept_scores(run)
    assert concepts.concepts[:3] == ACTIONS and "cook slowly" in concepts.concepts[3:]
    best = [concepts.concepts[3 + place] for place in concepts.scores[:, 3:].argmax(1)]
    assert (predictions["action"] + " " + predictions["adverb"]).tolist() == best
    assert (predictions["action"] == predictions["clip_id"].str.split("-").str[1]).mean() > 0.95
    slowly = concepts.scores[:, concepts.concepts.index("cook slowly")]
    quickly = concepts.scores[:, concepts.concepts.index("cook quickly")]
    np.testing.assert_allclose(np.logaddexp(slowly, quickly), concepts.scores[:, 0], atol=1e-4)
    assert slowly[concepts.clip_ids.index(CLIP)] > quickly[concepts.clip_ids.index(CLIP)]


@pytest.mark.parametrize("name", ["labels.parquet", "labels.csv"])
def test_pseudo_labels_are_annotations(toy, run, tmp_path, name):
    assert not len(adverb_mining.predict(run, rows=toy.split, out=tmp_path / name, min_confidence=1).pseudo_labels)
    result = adverb_mining.predict(run, rows=toy.split, out=tmp_path / name)
    (read,) = read_annotations([tmp_path / name])
    assert read.rows.to_pylist() == result.pseudo_labels.drop_columns("confidence").to_pylist()
    key = ["clip_id", "youtube_id", "clustered_action", "clustered_adverb"]
    assert len(toy.rows("unlabelled").merge(read.rows.to_pandas(), on=key)) > 0.9 * 96


def test_out_replaces_nothing_else(toy, run, tmp_path):
    (tmp_path / "mine.csv").write_text("a,b\n")
    for out in (tmp_path / "mine.csv", toy.split / "test.csv", toy.split / "train.csv", tmp_path / "labels.txt"):
        with pytest.raises(OutputError):
            adverb_mining.predict(run, rows=toy.split / "test.csv", out=out)
    assert (tmp_path / "mine.csv").read_text() == "a,b\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clips": "nowhere"}, "no features for .*nowhere"),
        ({"clips": CLIP, "action": "zzz"}, "no vector for 'zzz'"),
        ({"clips": CLIP, "rows": "rows.csv"}, "without clip ids"),
        ({"out": "labels.csv"}, "needs the clip's action"),
        ({"action": "simmer", "out": "labels.csv"}, "knows none of these actions"),
        ({"top": 0}, "`top` cannot be 0"),
        ({"min_confidence": 60}, "`min_confidence` cannot be 60"),
    ],
)
def test_bad_options(run, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        adverb_mining.predict(run, **options)
