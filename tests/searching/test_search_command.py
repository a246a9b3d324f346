import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score
from toy_task import ACTIONS, ADVERBS, make_toy

import adverb_mining
from adverb_mining import AdverbMiningError
from adverb_mining.searching.index import Index, NoConceptFits
from adverb_mining.searching.wording import plain_words
from adverb_mining.steps.search import search_index

IDS = ["=a/b #1", "<img src=x onerror=alert(1)>", "-bcdefghijk_000005_000015", "last"]


@pytest.fixture
def given(tmp_path, glove):
    frame = pd.DataFrame({"clip_id": IDS, "HorseRiding": [0.9, 0.8, 0.7, 0.1], "Guitar": [0.1, 0.2, 0.3, 0.9]})
    frame[::-1].to_csv(tmp_path / "scores.csv", index=False)
    return {"scores": tmp_path / "scores.csv", "word_vectors": glove}


def test_the_command_lists_clips_and_concepts(cli, given, tmp_path):
    options = ["--scores", given["scores"], "--word-vectors", given["word_vectors"], "--out", tmp_path / "r.csv"]
    options += ["--concepts-out", tmp_path / "c.csv", "--html", tmp_path / "r.html", "--top", 2]
    cli("search", "guitar", *options)
    said = cli("search", "a horse riding competition", *options)
    assert re.search(r"HorseRiding.*top 2 of 4 clips.*=a/b #1", said, re.DOTALL)
    assert pd.read_csv(tmp_path / "r.csv").clip_id.tolist() == [f"'{IDS[0]}", *IDS[1:]]
    assert pd.read_csv(tmp_path / "c.csv").concept.tolist() == ["HorseRiding"]
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "Give --html too" in cli("search", "guitar", "--scores", given["scores"], "--clips", tmp_path, code=1)
    assert "No concept fits 'tax'" in cli("search", "tax", *options, code=1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_index_outlives_its_file(given):
    index = search_index(**given)
    given["scores"].unlink()
    tops = [adverb_mining.search(text, index=index).clips["clip_id"][0].as_py() for text in ("guitar", "pony")]
    assert tops == ["last", IDS[0]]


def test_wrong_options_harm_nothing(given, tmp_path):
    page = tmp_path / "mine.html"
    page.write_text("<p>mine</p>")
    for options, message in (
        ({"out": given["scores"]}, "also the input"),
        ({"html": page}, "not an earlier result"),
        ({"html": tmp_path / "page.txt"}, "ends in .html"),
        ({"clips": tmp_path}, "Give `html` too"),
        ({"run": tmp_path}, "either `scores`"),
        ({"scores": None}, "either `scores`"),
        ({"features": tmp_path}, "`features` is for"),
        ({"scores": None, "run": tmp_path}, "not a run"),
        ({"index": search_index(**given)}, "An index has"),
    ):
        with pytest.raises(AdverbMiningError, match=message):
            adverb_mining.search("horse", **given | options)
    assert page.read_text() == "<p>mine</p>"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_trained_run_tells_each_adverb_from_its_antonym(tmp_path):
    toy = make_toy(tmp_path)
    toy.train(tmp_path / "run", epochs=40, method="action-modifiers")
    index = search_index(run=tmp_path / "run", features=toy.features)
    for action in ACTIONS:
        for adverb in ADVERBS:
            ranking = index.search(f"someone {adverb} {action}s")
            assert ranking.concepts["concept"][0].as_py() == f"{action} {adverb}"
            ranks = {clip: rank for rank, clip in enumerate(ranking.clips["clip_id"].to_pylist())}
            antonym = index.concepts.vocabulary.antonyms[adverb]
            right = [rank for clip, rank in ranks.items() if f"-{action}-{adverb}-" in clip]
            wrong = [rank for clip, rank in ranks.items() if f"-{action}-{antonym}-" in clip]
            assert np.mean(np.less.outer(right, wrong)) > 0.9


def test_real_events_are_found_with_and_without_their_own_classifier(shared):
    folder = shared / "data/concepts"
    index = search_index(scores=folder / "thumos14-scores.csv")
    events = pd.read_csv(folder / "thumos14-events.csv").groupby("event").clip_id.agg(set)

    def precision(index, event):
        clips = index.search(" ".join(plain_words(event))).clips
        return average_precision_score([clip in events[event] for clip in clips["clip_id"].to_pylist()], clips["score"])

    assert np.mean([precision(index, event) for event in events.index]) >= 0.82
    others = [name != "HorseRace" for name in index.concepts.names]
    without = Index(index.clip_ids, np.array(index.concepts.names)[others].tolist(), index.scores.matrix[:, others])
    assert precision(without, "HorseRace") > 5 * len(events["HorseRace"]) / len(index.clip_ids)
    with pytest.raises(NoConceptFits, match="the nearest"):
        index.search("quarterly tax returns")
