import errno
import inspect
import json
import shutil
import signal
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from needs import ROOT
from toy_task import WIDTH, make_toy, stop_at

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.baseline import run_monitor, training_run
from adverb_mining.baseline.networks.chunks import ChunkReader
from adverb_mining.baseline.settings import Settings
from adverb_mining.baseline.stores import RunStores
from adverb_mining.baseline.training_data import prepare_data
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.video.store import open_store, write_store


@pytest.fixture
def toy(tmp_path):
    return make_toy(tmp_path / "toy")


@pytest.fixture(autouse=True)
def no_picture(request, monkeypatch):
    """Drawing takes longer than a toy run."""
    if "cli" not in request.fixturenames:
        monkeypatch.setattr(training_run, "draw_curve", lambda curve, epoch, path: path.touch())


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def store_of(toy, folder, wanted, change=lambda vectors: vectors):
    whole = open_store(toy.features)
    clips = [(clip_id, {"plain": change(whole.clip(clip_id))}) for clip_id in whole.clip_ids if wanted(clip_id)]
    return write_store(folder, clips, {"motion": clips[0][1]["plain"].shape[1]}, {}).folder


def test_a_killed_process_resumes_to_the_same_bytes(toy, tmp_path):
    script = f"""
import os, signal, pathlib, toy_task
from adverb_mining.baseline import run_monitor

def kill(task, done, total):
    if done == 7:
        os.kill(os.getpid(), signal.SIGKILL)

run_monitor.CHECKPOINT_SECONDS = 0
toy_task.Toy(pathlib.Path({str(toy.folder)!r})).train({str(tmp_path / "cut")!r}, progress=kill)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT / "tests").returncode == -signal.SIGKILL
    assert toy.train(tmp_path / "cut").resumed_epochs == 7
    assert weights(tmp_path / "cut") == weights(toy.train(tmp_path / "whole").folder)


def test_a_full_disk_keeps_the_last_checkpoint(toy, tmp_path, monkeypatch):
    def no_space(curve, epoch, path):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(run_monitor, "CHECKPOINT_SECONDS", 0)
        patch.setattr(training_run, "draw_curve", no_space)
        with pytest.raises(OSError, match="No space"):
            toy.train(tmp_path / "run", epochs=5)
    assert not (tmp_path / "run" / "model.safetensors").exists()
    assert toy.train(tmp_path / "run", epochs=5).resumed_epochs == 4


def test_the_command_saves_a_run_and_says_that_it_carved_validation(cli, toy, tmp_path):
    run = tmp_path / "run"
    command = ["train", toy.split, "--features", toy.features, "--word-vectors", toy.glove, "--out", run]
    printed = cli(*command, "--epochs", 5, "--dimension", 16, "--picks", 1)
    assert "no validation part" in printed and "normalised prior" in printed and "Epoch 5" in printed
    settings = json.loads((run / "manifest.json").read_text())["settings"]
    assert (settings["method"], settings["picks"], settings["ratio"]) == ("pseudo-adverbs", 1, 2)
    assert pd.read_csv(run / "curve.csv")["epoch"].tolist() == [1, 2, 3, 4, 5]
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(cli("evaluate", run, "--json")) == json.loads((run / "metrics.json").read_text())["test"]
    assert "Already trained" in cli(*command, "--epochs", 5, "--dimension", 16, "--picks", 1)
    assert "holds a run with --epochs 5" in cli(*command, "--epochs", 6, code=1)


def test_neither_hidden_nor_test_adverbs_reach_the_weights_but_the_seed_does(toy, tmp_path):
    first = weights(toy.train(tmp_path / "first").folder)
    toy.rows("unlabelled").assign(clustered_adverb="gently").to_csv(toy.split / "unlabelled.csv")
    test = toy.rows("test")
    test.assign(clustered_adverb=test["clustered_adverb"][::-1].values).to_csv(toy.split / "test.csv")
    assert weights(toy.train(tmp_path / "second").folder) == first
    assert weights(toy.train(tmp_path / "third", seed=1).folder) != first


def test_the_checkpoint_is_the_best_on_validation(toy, tmp_path):
    """With its adverbs flipped, validation gets worse as test gets better."""
    flipped = {"quickly": "slowly", "slowly": "quickly", "upwards": "downwards", "downwards": "upwards"}
    toy.rows("unlabelled").replace(flipped).to_csv(toy.split / "validation.csv")
    trained = toy.train(tmp_path / "run", method="action-modifiers", learning_rate=0.003)
    curve = pd.read_csv(tmp_path / "run" / "curve.csv", index_col="epoch")["validation_antonym_accuracy_macro"]
    assert trained.chosen_epoch == curve[::-1].idxmax() < 20 and not trained.carved_validation
    again = adverb_mining.evaluate(tmp_path / "run", part="validation")
    assert again.antonym_accuracy_macro == pytest.approx(curve.max())
    assert toy.train(tmp_path / "last", select="last").chosen_epoch == 20


def test_validation_is_carved_by_video_and_leaves_every_adverb_in_training(toy):
    train = toy.rows("train")
    train.loc[::2, "clustered_adverb"] = np.resize(["gently", *["quickly"] * 23], 24)
    train.to_csv(toy.split / "train.csv")
    toy.rows("unlabelled").assign(youtube_id=np.resize(train["youtube_id"], 96)).to_csv(toy.split / "unlabelled.csv")
    parts = prepare_data(read_split(toy.split), RunStores.open(toy.features), Settings(method="pseudo-adverbs")).parts
    videos = {part: set(rows["youtube_id"].to_pylist()) for part, rows in parts.items()}
    assert (len(parts["train"]), len(parts["validation"])) == (42, 6)
    assert videos["validation"].isdisjoint(videos["train"] | videos["unlabelled"])
    assert set(parts["train"]["clustered_adverb"].to_pylist()) == set(train["clustered_adverb"])
    assert "clustered_adverb" not in parts["unlabelled"].column_names


def test_missing_features_are_reported_before_anything_is_written(toy, tmp_path):
    features = store_of(toy, tmp_path / "some", lambda clip_id: not clip_id.endswith("-3"))
    with pytest.raises(
        InputError, match=r"1 of 48 train rows, 1 of 96 unlabelled.*train-cook-downwards-3.*`skip_missing=True`"
    ):
        toy.train(tmp_path / "run", features=features)
    assert not (tmp_path / "run").exists()
    assert toy.train(tmp_path / "run", features=features, skip_missing=True, epochs=2).test.rows == 47
    assert adverb_mining.evaluate(tmp_path / "run").rows_without_features == 1

    # The run's leave to skip rows is not passed on to a table that is scored on its split.
    some = toy.rows("test").rename(columns={"clustered_adverb": "adverb"})[10:]
    with pytest.raises(InputError, match="has no prediction for 10 of the 48 rows"):
        adverb_mining.evaluate(tmp_path / "run", predictions=some)


def test_the_target_has_its_own_store_even_where_ids_collide(toy, tmp_path):
    source = store_of(toy, tmp_path / "source", lambda clip_id: clip_id.startswith("train"))
    with pytest.raises(InputError, match="`target_features`"):
        toy.train(tmp_path / "run", features=source, skip_missing=True)
    two_stores = toy.train(tmp_path / "run", features=source, target_features=toy.features)
    assert weights(two_stores.folder) == weights(toy.train(tmp_path / "one").folder)
    negated = store_of(toy, tmp_path / "negated", lambda clip_id: True, np.negative)
    fooled = toy.train(tmp_path / "fooled", target_features=negated, method="action-modifiers")
    assert fooled.validation["antonym_accuracy"] > 0.8 and fooled.test.antonym_accuracy < 0.4
    narrow = store_of(toy, tmp_path / "narrow", lambda clip_id: True, lambda vectors: vectors[:, :8])
    with pytest.raises(InputError, match=rf"motion \(8\), but .* has motion \({WIDTH}\)"):
        toy.train(tmp_path / "other", target_features=narrow)


def test_stores_of_different_encoders_are_not_mixed(toy, tmp_path):
    for name in ("one", "other"):
        clips = [("clip", {"plain": np.ones((1, 4))})]
        write_store(tmp_path / name, clips, {"appearance": 4}, {"settings": {"encoder": name}})
    with pytest.raises(InputError, match="another encoder"):
        RunStores.open(tmp_path / "one", tmp_path / "other")


def test_a_window_is_the_middle_of_the_clip_in_training_and_after(toy, tmp_path):
    wide = store_of(toy, tmp_path / "wide", lambda clip_id: True, lambda vectors: np.pad(vectors[:2], [(3, 2), (0, 0)]))
    middle = store_of(toy, tmp_path / "middle", lambda clip_id: True, lambda vectors: vectors[:2])
    windowed = toy.train(tmp_path / "a", features=wide, window=2)
    cut = toy.train(tmp_path / "b", features=middle)
    assert weights(windowed.folder) == weights(cut.folder)
    assert adverb_mining.predict(windowed.folder).guesses == adverb_mining.predict(cut.folder).guesses


def test_features_that_are_not_finite_give_no_score(toy, tmp_path):
    broken = store_of(toy, tmp_path / "broken", lambda clip_id: True, lambda vectors: vectors * np.nan)
    with pytest.raises(InputError, match="48 rows are not finite"):
        adverb_mining.evaluate(toy.train(tmp_path / "run", epochs=1).folder, features=broken)


@pytest.mark.parametrize("method", ["fixmatch", "tcl"])
def test_a_store_without_views_needs_them_simulated(toy, tmp_path, method):
    plain = store_of(toy, tmp_path / "plain", lambda clip_id: True)
    with pytest.raises(InputError, match=r"`views=.* `simulate_views=True`"):
        toy.train(tmp_path / "run", features=plain, method=method)
    assert toy.train(tmp_path / "run", features=plain, method=method, simulate_views=True).test.antonym_accuracy > 0.8


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epochs": 0}, "`epochs` cannot be 0"),
        ({"epochs": 2.5}, "a whole number"),
        ({"tau": float("nan")}, "`tau` cannot be nan"),
        ({"dimension": 30}, "multiple of 4"),
        ({"method": "magic"}, "Choose from action-modifiers"),
        ({"epocs": 3}, "No setting is named 'epocs'"),
        ({"adverb_start": 20}, "less than `epochs`"),
        ({"unlabelled_start": 1}, "at least `adverb_start`"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({"learning_rate": 1e30}, "not finite in epoch"),
    ],
)
def test_bad_settings(toy, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        toy.train(tmp_path / "run", **settings)


def test_a_bad_setting_is_named_by_its_flag_in_the_command(cli, toy, tmp_path):
    printed = cli(
        "train", toy.split, "--features", toy.features, "--out", tmp_path / "run", "--unlabelled-start", 1, code=1
    )
    assert "--unlabelled-start cannot be 1. Make it at least --adverb-start and less than --epochs." in printed


def test_help_and_the_signature_list_every_setting():
    parameters = inspect.signature(adverb_mining.train).parameters
    for setting in fields(Settings):
        assert parameters[setting.name].default == setting.default
        assert f"{setting.name}: {setting.metadata['meaning']}" in adverb_mining.train.__doc__
    assert "\n    epochs: Passes over the labelled rows. Default: the method's.\n" in inspect.getdoc(
        adverb_mining.train
    )
    assert "settings" not in parameters


def test_bad_splits_and_word_vectors(toy, tmp_path):
    (toy.split / "unlabelled.csv").unlink()
    with pytest.raises(InputError, match="no action-only rows"):
        toy.train(tmp_path / "run", method="tcl")
    toy.glove.write_text("cook 1 2\n")
    with pytest.raises(InputError, match="no vector for 'run', 'throw'"):
        toy.train(tmp_path / "run")
    toy.rows("train").replace("quickly", "jauntily").to_csv(toy.split / "train.csv")
    with pytest.raises(InputError, match="'jauntily' has no antonym"):
        toy.train(tmp_path / "run")


def test_out_never_harms_other_files(toy, tmp_path):
    for folder in (toy.split, toy.features):
        with pytest.raises(OutputError):
            toy.train(folder)
    run = tmp_path / "run"
    run.mkdir()
    (run / "metrics.json").write_text("mine")
    with pytest.raises(OutputError, match=r"metrics\.json"):
        toy.train(run, replace=True, progress=stop_at(0))
    (run / "metrics.json").rename(run / "notes.txt")
    before = weights(toy.train(run, epochs=2).folder)
    toy.rows("train")[1:].to_csv(toy.split / "train.csv")
    with pytest.raises(OutputError, match="other rows"):
        toy.train(run, epochs=2)
    assert weights(run) == before != weights(toy.train(run, epochs=2, replace=True).folder)
    assert (run / "notes.txt").read_text() == "mine"


def test_a_second_run_in_the_same_folder_is_refused(toy, tmp_path):
    def start_another(task, done, total):
        with pytest.raises(OutputError, match="another run is training here"):
            toy.train(tmp_path / "run", epochs=1)
        attempts.append(done)

    attempts = []
    assert toy.train(tmp_path / "run", epochs=1, progress=start_another).chosen_epoch == 1 and attempts


def test_a_damaged_manifest_is_named_and_can_be_replaced(toy, tmp_path):
    run = toy.train(tmp_path / "run", epochs=1).folder
    manifest = run / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"pairs": None}))
    with pytest.raises(InputError, match="pairs is not as training wrote it"):
        adverb_mining.predict(run)
    assert toy.train(run, epochs=1, replace=True).chosen_epoch == 1


def test_a_changed_or_later_run_is_refused(toy, tmp_path):
    run = toy.train(tmp_path / "run", epochs=1).folder
    later = Path(shutil.copytree(run, tmp_path / "later")) / "manifest.json"
    later.write_text(json.dumps(json.loads(later.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="later version"):
        adverb_mining.predict(later.parent)
    (run / "model.safetensors").write_bytes(weights(run)[:-4])
    with pytest.raises(InputError, match="not as it was written"):
        adverb_mining.predict(run)


def pool(toy):
    """Deal the toy's videos to two corpora, in every part."""
    for part in ("train", "unlabelled", "test"):
        rows = toy.rows(part)
        rows["corpus"] = np.where(rows.index < len(rows) / 2, "one", "other")
        rows.to_csv(toy.split / f"{part}.csv", index=False)
    (toy.split / "split.json").write_text(json.dumps({"format_version": 1, "task": "contrast"}))


def test_a_pooled_split_has_no_target(toy, tmp_path):
    pool(toy)
    trained = toy.train(tmp_path / "run")
    assert (trained.test.paired_groups, trained.settings.ratio) == (12, 2)
    assert trained.test.paired_accuracy > 0.9
    assert adverb_mining.evaluate(trained.folder) == trained.test
    negated = store_of(toy, tmp_path / "negated", lambda clip_id: True, np.negative)
    assert toy.train(tmp_path / "two", target_features=negated).test == trained.test


def test_pooled_corpora_must_not_share_a_clip_id(toy, tmp_path):
    pool(toy)
    rows = toy.rows("test")
    rows.loc[47, "clip_id"] = "train-cook-quickly-0"
    rows.to_csv(toy.split / "test.csv", index=False)
    with pytest.raises(InputError, match="one and other each have a clip 'train-cook-quickly-0'"):
        toy.train(tmp_path / "run")


def test_paired_accuracy_can_choose_the_epoch_if_validation_has_a_group(toy, tmp_path):
    rows = toy.rows("train")
    rows[:24].to_csv(toy.split / "train.csv", index=False)
    rows[24:].to_csv(toy.split / "validation.csv", index=False)
    trained = toy.train(tmp_path / "run", select="paired_accuracy")
    curve = pd.read_csv(trained.folder / "curve.csv")
    assert trained.validation["paired_accuracy"] == pytest.approx(curve["validation_paired_accuracy"].max())
    on_validation = adverb_mining.evaluate(trained.folder, part="validation")
    assert on_validation.paired_accuracy == trained.validation["paired_accuracy"]

    rows[24::2].to_csv(toy.split / "validation.csv", index=False)
    with pytest.raises(InputError, match="no paired accuracy to choose an epoch by"):
        toy.train(tmp_path / "refused", select="paired_accuracy")
    assert "paired_accuracy" not in toy.train(tmp_path / "default", epochs=2).validation


@pytest.mark.parametrize("method", ["pseudo-adverbs", "pseudo-label", "fixmatch"])
def test_no_pseudo_label_is_picked_until_the_adverbs_have_had_an_epoch(toy, tmp_path, method):
    trained = toy.train(tmp_path / "run", method=method, epochs=5, adverb_start=2)
    curve = pd.read_csv(trained.folder / "curve.csv", index_col="epoch")
    assert curve["adverb_loss"].first_valid_index() == 3
    assert curve["pseudo_adverb_loss"].first_valid_index() == 4


def test_a_model_takes_one_thread_and_gives_the_callers_back(toy, tmp_path, monkeypatch):
    def noting_threads(*arguments, **keywords):
        seen.add(torch.get_num_threads())
        return chunks(*arguments, **keywords)

    chunks = ChunkReader.chunks
    monkeypatch.setattr(ChunkReader, "chunks", noting_threads)
    seen = set()
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        run = toy.train(tmp_path / "run", epochs=1).folder
        adverb_mining.evaluate(run)
        adverb_mining.predict(run)
        adverb_mining.search("cook slowly", run=run)
        assert (seen, torch.get_num_threads()) == ({1}, 3)
    finally:
        torch.set_num_threads(before)
