"""A run is never scored, in silence, on videos that it has learnt from or on features that are not its own."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from toy_task import WIDTH, make_toy

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.baseline import training_run


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setattr(training_run, "draw_curve", lambda curve, epoch, path: path.touch())
    return make_toy(tmp_path / "toy")


def train(toy, **settings):
    return toy.train(toy.folder / "run", **{"method": "action-modifiers", "epochs": 2} | settings)


def write_part(toy, part, rows):
    rows.to_csv(toy.split / f"{part}.csv", index=False)


def rewrite_store(folder, change):
    store = adverb_mining.open_store(folder)
    clips = change({clip_id: np.array(store.clip(clip_id)) for clip_id in store.clip_ids})
    adverb_mining.write_store(folder, [(name, {"plain": clip}) for name, clip in clips.items()], store.streams, {})


def with_another_clip(clips):
    return {"a-new-clip": np.ones((3, WIDTH))} | clips


def with_other_test_clips(clips):
    return clips | {clip_id: -clip for clip_id, clip in clips.items() if clip_id.startswith("test")}


def test_validation_is_refused_once_it_has_training_videos(toy):
    rows = toy.rows("train")
    write_part(toy, "train", rows[:24])
    write_part(toy, "validation", rows[24:])
    run = train(toy).folder
    assert adverb_mining.evaluate(run, part="validation").rows == 24
    write_part(toy, "train", rows[24:])
    write_part(toy, "validation", rows[:24])
    with pytest.raises(InputError, match=r"24 of its 24 validation rows are of videos that .* was trained"):
        adverb_mining.evaluate(run, part="validation")
    assert adverb_mining.evaluate(run, part="validation", allow_seen_videos=True).rows == 24


@pytest.mark.parametrize("first_format", [False, True])
@pytest.mark.parametrize("which", ["features", "target_features"])
def test_a_store_may_grow_or_move_but_not_be_replaced(toy, which, first_format):
    store = shutil.copytree(toy.features, toy.folder / "copy")
    trained = train(toy, **{which: store})
    if first_format:
        path = trained.folder / "manifest.json"
        manifest = json.loads(path.read_text())
        del manifest["files"]["clips.json"]
        path.write_text(json.dumps(manifest))
    rewrite_store(store, with_another_clip)
    assert adverb_mining.evaluate(trained.folder) == trained.test
    rewrite_store(store, with_other_test_clips)
    for use in (adverb_mining.evaluate, adverb_mining.predict, lambda run: adverb_mining.search("cook", run=run)):
        with pytest.raises(InputError, match="copy: no longer has the vectors"):
            use(trained.folder)
    assert adverb_mining.evaluate(trained.folder, features=toy.features) == trained.test
    with pytest.raises(InputError, match="copy: no longer has the vectors"):
        adverb_mining.evaluate(trained.folder, features=store / ".." / "copy")
    assert adverb_mining.evaluate(trained.folder, features=store.rename(toy.folder / "other")) != trained.test


def test_a_store_of_wholly_other_clips_is_used_only_by_name(toy):
    run = train(toy).folder
    rewrite_store(toy.features, lambda clips: with_another_clip({}))
    with pytest.raises(InputError, match=r"has changed since .* name it with `features`"):
        adverb_mining.predict(run)
    assert set(adverb_mining.predict(run, features=toy.features).guesses["clip_id"].to_pylist()) == {"a-new-clip"}


def test_runs_resume_and_share_a_table_after_the_store_has_grown_but_not_after_it_has_changed(toy):
    train(toy, seeds=1)
    rewrite_store(toy.features, with_another_clip)
    assert [run.resumed_epochs for run in train(toy, seeds=2)] == [2, 0]
    (table,) = adverb_mining.results(toy.folder / "run").splits
    assert table.methods[0].seeds == [0, 1]
    rewrite_store(toy.features, with_other_test_clips)
    with pytest.raises(OutputError, match="holds a run with other features"):
        train(toy, seeds=2)


def test_one_changed_clip_is_noticed(toy):
    run = train(toy).folder
    rewrite_store(toy.features, lambda clips: clips | {"test-cook-slowly-1": clips["test-cook-slowly-1"] + 0.01})
    with pytest.raises(InputError, match="no longer has the vectors"):
        adverb_mining.evaluate(run)


@pytest.mark.parametrize("leaky_part", ["train", "validation"])
def test_a_split_whose_test_rows_are_learnt_from_is_refused(toy, leaky_part):
    write_part(toy, leaky_part, toy.rows("test"))
    with pytest.raises(InputError, match=r"48 of its 48 test rows are also training or validation rows"):
        train(toy)
    assert not (toy.folder / "run").exists()
    run = train(toy, allow_seen_videos=True).folder
    with pytest.raises(InputError, match="`allow_seen_videos=True`"):
        adverb_mining.evaluate(run)


def test_a_leak_of_the_published_splits_size_passes_with_a_notice_unless_we_drew_the_split(toy):
    def share_videos(count):
        videos = pd.concat([toy.rows("train")["youtube_id"][:count], test["youtube_id"][count:]])
        write_part(toy, "test", test.assign(youtube_id=videos))

    test = toy.rows("test")
    share_videos(20)
    lines = []
    trained = train(toy, notify=lines.append)
    assert lines[0].startswith("20 of the 48 test rows are of videos in the train part")
    assert adverb_mining.evaluate(trained.folder) == trained.test
    share_videos(26)
    with pytest.raises(InputError, match="26 of its 48 test rows are of videos in its training"):
        train(toy)
    share_videos(2)
    (toy.split / "split.json").write_text(json.dumps({"format_version": 1, "eligible": 192}))
    with pytest.raises(InputError, match="2 of its 48 test rows are of videos in its training"):
        train(toy)
