"""Several methods and seeds in one call, and the method that a call with none gets."""

import json
import subprocess
import sys

import pytest
from toy_task import make_toy, stop_at

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.baseline import run_monitor, training_run


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setattr(training_run, "draw_curve", lambda curve, epoch, path: path.touch())
    return make_toy(tmp_path / "toy")


def test_each_run_is_the_one_that_it_would_be_alone_and_takes_only_its_own_settings(toy, tmp_path):
    runs = toy.train(tmp_path / "runs", method=["cls", "tcl"], seeds=2, seed=3, epochs=2, tau=0.7)
    names = [run.folder.relative_to(tmp_path / "runs").as_posix() for run in runs]
    assert names == ["cls/seed-3", "tcl/seed-3", "cls/seed-4", "tcl/seed-4"]
    assert [run.settings.tau for run in runs] == [None, 0.7, None, 0.7]
    alone = toy.train(tmp_path / "alone", method="cls", seed=4, epochs=2)
    assert (alone.folder / "manifest.json").read_text() == (runs[2].folder / "manifest.json").read_text()


def test_the_same_call_resumes_and_more_seeds_add_runs(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(run_monitor, "CHECKPOINT_SECONDS", 0)
    settings = {"method": "action-modifiers", "epochs": 2}
    toy.train(tmp_path / "runs", seeds=1, **settings)
    with pytest.raises(KeyboardInterrupt):
        toy.train(tmp_path / "runs", seeds=3, progress=stop_at(1), **settings)
    assert [run.resumed_epochs for run in toy.train(tmp_path / "runs", seeds=3, **settings)] == [2, 1, 0]


def test_word_vectors_that_are_not_there_are_refused_even_if_only_search_would_read_them(toy, tmp_path):
    with pytest.raises(InputError, match="no such file of word vectors"):
        toy.train(tmp_path / "run", method="blend", word_vectors=tmp_path / "misspelt.txt")


def test_whatever_would_stop_a_later_run_is_refused_before_the_first(toy, tmp_path):
    toy.train(tmp_path / "runs", method="reg", seeds=1, epochs=1)
    with pytest.raises(OutputError, match="holds a run with `epochs=1`"):
        toy.train(tmp_path / "runs", method="tcl,reg", epochs=2)
    (toy.split / "unlabelled.csv").unlink()
    with pytest.raises(InputError, match="no action-only rows"):
        toy.train(tmp_path / "runs", method="cls,tcl")
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["reg"]
    with pytest.raises(OutputError, match="holds a single run"):
        toy.train(tmp_path / "runs" / "reg" / "seed-0", seeds=2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seeds": 0}, "`seeds` cannot be 0"),
        ({"method": "cls,magic"}, "`method` cannot be 'magic'"),
        ({"method": "cls,reg"}, "`rate_cut` is not a setting of cls or reg"),
        ({"threads": 0}, "`threads` cannot be 0"),
    ],
)
def test_bad_requests(toy, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        toy.train(tmp_path / "runs", **settings)


def test_the_command_ends_with_the_table_of_results(cli, toy, tmp_path):
    inputs = [toy.split, "--features", toy.features, "--word-vectors", toy.glove, "--out", tmp_path / "runs"]
    printed = cli("train", *inputs, "--method", "cls", "--method", "reg", "--seeds", 2, "--epochs", 1, "--dimension", 8)
    assert "±" in printed and "normalised prior" in printed


def test_a_run_of_the_first_format_resumes_under_its_own_defaults(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(run_monitor, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        toy.train(tmp_path / "run", epochs=5, unlabelled_start=1, progress=stop_at(1))
    with pytest.raises(OutputError, match="`unlabelled_start=1`"):
        toy.train(tmp_path / "run", epochs=5)
    manifest = tmp_path / "run" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 1}))
    with pytest.raises(KeyboardInterrupt):
        toy.train(tmp_path / "run", epochs=5, progress=stop_at(3))
    resumed = toy.train(tmp_path / "run", epochs=5)
    assert (resumed.resumed_epochs, resumed.settings.unlabelled_start) == (3, 1)


def test_the_default_method_needs_neither_torch_nor_word_vectors(toy, tmp_path):
    script = """
import sys, adverb_mining
trained = adverb_mining.train(*sys.argv[1:])
adverb_mining.evaluate(trained.folder)
adverb_mining.predict(trained.folder, action="simmer")
print(trained.settings.method, "torch" in sys.modules or "transformers" in sys.modules)
"""
    command = [sys.executable, "-c", script, toy.split, toy.features, tmp_path / "run"]
    assert subprocess.check_output(command, text=True).split() == ["blend", "False"]


def test_a_setting_that_the_default_method_lacks_chooses_the_papers(toy, tmp_path):
    lines = []
    toy.train(tmp_path / "some", epochs=1, notify=lines.append)
    assert lines[0] == "The default method, blend, has no `epochs`, so this trains pseudo-adverbs."
    (toy.split / "unlabelled.csv").unlink()
    assert toy.train(tmp_path / "none", epochs=1).settings.method == "action-modifiers"


def test_a_run_of_the_first_format_keeps_its_default_method(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(run_monitor, "CHECKPOINT_SECONDS", 0)
    inputs = {"split": toy.split, "features": toy.features, "out": tmp_path / "run", "word_vectors": toy.glove}
    with pytest.raises(KeyboardInterrupt):
        adverb_mining.train(**inputs, method="pseudo-adverbs", progress=stop_at(1))
    manifest = tmp_path / "run" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 1}))
    lines = []
    with pytest.raises(KeyboardInterrupt):
        adverb_mining.train(**inputs, progress=stop_at(1), notify=lines.append)
    assert lines[-1] == "Resumed after epoch 1."
