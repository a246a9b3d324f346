"""What the first release wrote still opens, through the public functions, and gives the figures that it gave then."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from inputs import contents
from video_site import numbered_video, video_site

import adverb_mining

pytestmark = pytest.mark.usefixtures("v1")

DEFINITIONS = "inputs/definitions"
TRAINED_SPLIT = "dataset/splits/kitchen-seen-20pct"
# The run names the folder that it was trained in, which is gone.
RUN_INPUTS = {"features": "features", "word_vectors": "inputs/words.txt"}
RUN_SETTINGS = {
    "epochs": 30,
    "dimension": 8,
    "learning_rate": 0.02,
    "rate_cut": 1.0,
    "batch_size": 16,
    "validate_every": 5,
}


def assert_same_figures(actual, recorded):
    """Compare nested figures, to within rounding. A later release may add keys."""
    if isinstance(recorded, dict):
        for key, value in recorded.items():
            assert_same_figures(actual[key], value)
    elif isinstance(recorded, list):
        for actual_item, recorded_item in zip(actual, recorded, strict=True):
            assert_same_figures(actual_item, recorded_item)
    else:
        assert actual == pytest.approx(recorded, abs=1e-4)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def rows_of_splits(dataset):
    """The row ids of each part of each split."""
    row_ids = {}
    for path in Path(dataset).glob("splits/*/*.parquet"):
        row_ids[path.parent.name, path.stem] = pd.read_parquet(path)["row_id"].tolist()
    return row_ids


def test_the_dataset_keeps_its_promises(expected):
    checked = adverb_mining.check("dataset")
    assert checked.passed
    assert [split.name for split in checked.splits] == list(expected["check"])
    for split in checked.splits:
        assert split.rows == expected["check"][split.name]["rows"]
        assert_same_figures(split.video_blind, expected["check"][split.name]["video_blind"])


def test_the_dataset_exports_the_same_csv_files(expected):
    adverb_mining.export("dataset", "csv", format="csv")
    for name, checksum in expected["csv_export"].items():
        assert sha256(Path("csv", name).read_bytes()) == checksum, name


def test_the_dataset_exports_for_hugging_face(expected):
    exported = adverb_mining.export("dataset", "hf")
    assert exported.splits == list(expected["check"])
    for name, split in expected["check"].items():
        parts = [pd.read_parquet(path) for path in Path("hf").glob(f"**/{name}/*.parquet")]
        assert sum(map(len, parts)) == sum(split["rows"].values())


def test_the_dataset_splits_again_in_place():
    annotations = Path("dataset/annotations/kitchen.parquet").read_bytes()
    released_rows = rows_of_splits("dataset")

    adverb_mining.split("dataset", definitions=DEFINITIONS, seed=1)
    assert rows_of_splits("dataset") != released_rows
    assert adverb_mining.check("dataset").passed

    dataset = adverb_mining.split("dataset", definitions=DEFINITIONS, seed=0)
    assert rows_of_splits("dataset") == released_rows
    assert Path("dataset/annotations/kitchen.parquet").read_bytes() == annotations
    assert dataset.corpora["kitchen"]["inputs"][0]["sha256"] == sha256(Path("inputs/kitchen.csv").read_bytes())


def test_the_dataset_takes_another_corpus_beside_its_own(expected):
    released_splits = contents(Path("dataset/splits"))
    kitchen = json.loads(Path("dataset/manifest.json").read_bytes())["corpora"]["kitchen"]

    dataset = adverb_mining.build("inputs/canteen.csv", "dataset", definitions=DEFINITIONS, workers=1)

    assert sorted(dataset.manifest["splits"]) == expected["splits_with_canteen"]
    assert dataset.manifest["corpora"]["kitchen"] == kitchen
    assert released_splits.items() <= contents(Path("dataset/splits")).items()
    assert adverb_mining.check("dataset").passed


def test_the_audit_reports_the_same_figures(expected):
    assert_same_figures(adverb_mining.audit_report("audit").as_json(), expected["audit_report"])


def test_the_audit_takes_new_answers(expected):
    adverb_mining.audit_export("audit", "sheet.csv", reviewer="bob")
    sheet = pd.read_csv("sheet.csv")
    sheet.fillna({"answer": "right"}).to_csv("filled.csv", index=False)

    imported = adverb_mining.audit_import("audit", "filled.csv", reviewer="bob")

    assert (imported.added, imported.changed, imported.unchanged, imported.unanswered) == (4, 0, 20, 0)
    overall = adverb_mining.audit_report("audit").as_json()["overall"]
    assert_same_figures(overall, expected["audit_overall_once_bob_finishes"])


def test_the_audit_grows_and_keeps_its_answers():
    adverb_mining.audit_sample("dataset", "audit", count=40, stratify=True)
    overall = adverb_mining.audit_report("audit").overall
    assert overall.sampled == 40
    assert overall.counts["unanswered"] == 16


def test_the_ledger_is_honoured(tmp_path, monkeypatch):
    released_clips = {path: path.read_bytes() for path in Path("clips").glob("*.mp4")}
    video = numbered_video(tmp_path / "video.mp4", seconds=3)
    with video_site(monkeypatch) as site:
        # The site now has every video, so only the ledger can keep one from being fetched.
        for video_id in pd.read_csv("inputs/clips.csv")["youtube_id"]:
            site.add(video_id, video)
        fetched = adverb_mining.download_clips("inputs/clips.csv", "clips", per_hour=0)

    assert site.asked() == {"flaky000001": 1, "later000001": 1}
    assert {entry.id: entry.state for entry in fetched.entries} == {
        "done": "done",
        "a/b c": "done",
        "shortened": "shortened",
        "gone": "gone",
        "region": "region",
        "failed": "done",
        "waiting": "done",
    }
    assert fetched.new == 2
    assert fetched.files["a/b c"].name == "a%2Fb%20c.mp4"
    assert len(released_clips) == 3
    for path, content in released_clips.items():
        assert path.read_bytes() == content


def test_the_store_gives_the_same_vectors(expected):
    store = adverb_mining.open_store("features")
    assert store.streams == {"appearance": 4, "motion": 4}
    assert store.views == ["plain", "fast"]
    assert store.record == {"made_by": "a random generator"}
    for view, checksum in expected["store"].items():
        vectors = np.concatenate([store.clip(clip_id, view) for clip_id in sorted(store.clip_ids)])
        assert sha256(vectors.tobytes()) == checksum


def test_the_run_scores_the_same(expected):
    evaluation = adverb_mining.evaluate(TRAINED_SPLIT, run="run", **RUN_INPUTS)
    assert_same_figures(evaluation.as_dict(), expected["evaluation"])


@pytest.mark.parametrize("action", ["cut", "carve"], ids=["known action", "new action"])
def test_the_run_predicts_the_same(expected, action):
    predictions = adverb_mining.predict("run", ["kitchen-000", "kitchen-001"], action=action, top=2, **RUN_INPUTS)
    assert_same_figures(predictions.guesses.to_pylist(), expected["predictions"][action])


def test_the_run_counts_as_finished(expected):
    released_run = contents(Path("run"))
    trained = adverb_mining.train(TRAINED_SPLIT, out="run", **RUN_INPUTS, **RUN_SETTINGS)
    assert trained.resumed_epochs == RUN_SETTINGS["epochs"]
    assert trained.test.map_macro == pytest.approx(expected["evaluation"]["map_macro"], abs=1e-4)
    assert contents(Path("run")) == released_run
