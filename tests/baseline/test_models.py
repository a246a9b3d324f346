"""The contract that every model keeps. A new file in baseline/models/ is tested here as it is."""

import json

import numpy as np
import pytest
import torch
from plain_networks import started
from scipy.special import logsumexp
from toy_task import ACTIONS, ADVERBS, QUICK, make_toy, stop_at

import adverb_mining
from adverb_mining import InputError
from adverb_mining.baseline import run_monitor, training_run
from adverb_mining.baseline.concepts import concept_scores
from adverb_mining.baseline.models import METHODS, model_class
from adverb_mining.baseline.networks import network
from adverb_mining.baseline.saved_run import load_run
from adverb_mining.baseline.settings import setting_specs

NETWORKS = [method for method in METHODS if issubclass(model_class(method), network.Network)]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training_run, "draw_curve", lambda curve, epoch, path: path.touch())  # slower than a toy run
        yield make_toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="module", params=METHODS)
def trained(request, toy):
    return toy.train(toy.folder / request.param, method=request.param)


def test_it_learns_and_scores_the_same_once_loaded(trained):
    assert trained.test.antonym_accuracy > 0.8 and trained.test.priors["normalised"].antonym_accuracy == 0.5
    assert adverb_mining.evaluate(trained.folder) == trained.test
    assert json.loads((trained.folder / "metrics.json").read_text())["chosen"] == trained.chosen


def test_the_same_call_gives_the_same_bytes_however_it_is_cut_short(toy, trained, tmp_path, monkeypatch):
    method = trained.settings.method
    cuts = (2, 9) if trained.settings.epochs else (0,)
    monkeypatch.setattr(run_monitor, "CHECKPOINT_SECONDS", 0)
    for epoch in cuts:
        with pytest.raises(KeyboardInterrupt):
            toy.train(tmp_path, method=method, progress=stop_at(epoch))
    with pytest.raises(InputError, match=r"has not finished|not a run"):
        adverb_mining.predict(tmp_path)
    monkeypatch.setattr(run_monitor, "CHECKPOINT_SECONDS", 1e9)
    assert toy.train(tmp_path, method=method).resumed_epochs == cuts[-1]
    assert (tmp_path / "manifest.json").read_text() == (trained.folder / "manifest.json").read_text()  # with hashes
    assert not (tmp_path / "checkpoint.safetensors").exists()
    again = toy.train(tmp_path, method=method)
    assert (again.chosen, again.validation, again.test) == (trained.chosen, trained.validation, trained.test)


def test_its_scores_agree_with_and_without_the_action_and_do_not_depend_on_other_clips(toy, trained):
    run = load_run(trained.folder)
    rows = toy.rows("test")
    clips = run.open_features(None).of_ids(rows["clip_id"].tolist())
    pairs = run.model.pair_scores(clips)
    assert pairs.adverbs.shape == (len(rows), len(ACTIONS), len(ADVERBS))
    for code, action in enumerate(ACTIONS):
        np.testing.assert_allclose(run.model.scores(clips, [action] * len(rows)), pairs.adverbs[:, code], atol=1e-3)
    np.testing.assert_allclose(run.model.pair_scores(clips[5:6]).adverbs, pairs.adverbs[5:6], atol=1e-3)
    np.testing.assert_allclose(logsumexp(pairs.actions, 1), 0, atol=1e-4)
    assert np.mean(np.take(ACTIONS, pairs.actions.argmax(1)) == rows["clustered_action"]) > 0.8
    assert np.isfinite(run.model.scores(clips[:2], ["simmer", "cook"])).all()


def test_it_predicts_with_confidence_and_can_be_searched(toy, trained):
    rows = toy.rows("test")
    guesses = adverb_mining.predict(trained.folder, rows=toy.split / "test.csv").guesses.to_pandas()
    right = rows.merge(guesses, left_on=["clip_id", "clustered_adverb"], right_on=["clip_id", "adverb"])
    assert len(right) > 0.8 * len(rows) and right["confidence"].mean() > 0.6
    cooking = rows.query("clustered_action == 'cook'")["clip_id"]
    assert adverb_mining.predict(trained.folder, cooking, action="simmer").descriptions["simmer"][0].startswith("cook")
    concepts = concept_scores(trained.folder, clip_ids=rows["clip_id"].tolist())
    best = concepts.scores[:, concepts.concepts.index("cook slowly")].argmax()
    assert rows["clustered_action"][best] == "cook" and rows["clustered_adverb"][best] != "quickly"


@pytest.mark.parametrize("method", METHODS)
def test_it_takes_its_own_settings_and_refuses_others(toy, tmp_path, method):
    specs = {spec.name: spec for spec in setting_specs()}
    taken = model_class(method).defaults
    for name, default in taken.items():
        specs[name].check(default)
    if "tau" not in taken:
        with pytest.raises(InputError, match=f"`tau` is not a setting of {method}"):
            toy.train(tmp_path, method=method, tau=0.5)


@pytest.mark.parametrize("method", NETWORKS)
def test_an_epoch_stays_on_its_device_and_reads_nothing_back(toy, method, monkeypatch):
    """The meta device has no values, and refuses to mix with the CPU, so it finds what would break or stall a GPU."""
    monkeypatch.setattr(network, "choose_device", torch.device)
    settings = {"simulate_views": True, "standardise": False} if "tau" in model_class(method).defaults else {}
    trainer = started(toy, "meta", method=method, dimension=QUICK["dimension"], **settings)
    assert {loss.device.type for loss in trainer.train_epoch(999).values()} == {"meta"}
    model = trainer.model
    rows = trainer.examples.validation
    scores = [*model.adverb_scores(rows.clips, rows.actions, model.action_words([*ACTIONS, "simmer"]))]
    scores += model.scores_under_every_action(model.reader.chunks(rows.clips))
    assert {batch.device.type for batch in scores} == {"meta"}
