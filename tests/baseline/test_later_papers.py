"""CLS, REG and ReGaDa, against plain loops written from their equations."""

import itertools
import math

import numpy as np
import pytest
import torch
from plain_networks import assert_same_with_gradients, plain_video, seconds_of, started
from scipy.special import expit
from torch.nn import functional
from toy_task import make_toy

from adverb_mining.baseline.action_classifier import ActionClassifier
from adverb_mining.baseline.models import regada
from adverb_mining.baseline.networks import chunks
from adverb_mining.baseline.networks.calibrated import fitted_sharpness
from adverb_mining.baseline.networks.trainer import Batch
from adverb_mining.baseline.word_vectors import embed

ROWS = np.arange(14) * 3


@pytest.fixture(scope="module", params=["paired", "unpaired"])
def toy(request, tmp_path_factory):
    toy = make_toy(tmp_path_factory.mktemp("toy"))
    if request.param == "unpaired":
        (toy.split / "antonyms.csv").write_text("adverb,antonym\nquickly,slowly\nupwards,upwards\ndownwards,downwards")
    return toy


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "_CPU_VALUES", 150)


class KeepsAll:
    """Draws the next word as the negative and drops nothing, so that dropout only scales by 1 / (1 - its rate)."""

    def integers(self, low, high=None, size=None):
        return np.ones(size, np.int64)

    def random(self, shape):
        return np.ones(shape)


def fast_losses(trainer):
    batch = Batch(trainer.examples.train[ROWS], trainer.examples.action_only, 0)
    return torch.stack(list(trainer.model.losses(batch, KeepsAll()).values()))


def each_row(trainer):
    rows = trainer.examples.train
    return [(seconds_of(rows.clips, row), rows.actions[row], rows.adverbs[row]) for row in ROWS]


def assert_scores(trainer, plain_scores):
    model = trainer.model
    clips = trainer.examples.train.clips[ROWS]
    every_pair = model.every_pair(clips)
    for code, action in enumerate(model.labels.actions):
        plain = torch.stack([plain_scores(seconds, code) for seconds, _, _ in each_row(trainer)]).detach()
        np.testing.assert_allclose(model.scores(clips, [action] * len(clips)), plain, atol=1e-5)
        np.testing.assert_allclose(every_pair[:, code], plain, atol=1e-5)


def plain_outputs(model, seconds, action, kept=1.0):
    hidden = plain_video(model, seconds, action, torch.full((4, len(seconds)), kept))
    for layer in model.hidden:
        hidden = kept * (layer.weight @ hidden + layer.bias).relu()
    return model.to_adverbs(hidden)


def test_cls(toy):
    trainer = started(toy, method="cls", dimension=8, dropout=0.2)
    model = trainer.model
    losses = []
    for seconds, action, adverb in each_row(trainer):
        odds = plain_outputs(model, seconds, action, 1 / 0.8).exp()
        losses.append(-(odds[adverb] / odds.sum()).log())
    assert_same_with_gradients(model, fast_losses(trainer), torch.stack(losses).mean(0, keepdim=True))
    assert_scores(trainer, lambda seconds, action: plain_outputs(model, seconds, action))
    assert model.words.requires_grad


def test_reg(toy):
    trainer = started(toy, method="reg", dimension=12, dropout=0.2)
    model = trainer.model
    labels = model.labels

    def vector(text):
        return torch.from_numpy(embed([text], toy.glove)[0]) @ model.projection

    errors = []
    for seconds, action, adverb in each_row(trainer):
        verb = labels.actions[action]
        word = labels.adverbs[adverb]
        antonym = labels.antonyms[word]
        opposed = verb if antonym == word else f"{verb} {antonym}"
        relatedness = abs(torch.cosine_similarity(vector(verb), vector(word), 0))
        delta = torch.dist(vector(f"{verb} {word}"), vector(opposed)) * relatedness
        assert delta > 0
        for other, output in zip(labels.adverbs, plain_outputs(model, seconds, action, 1 / 0.8), strict=True):
            target = {antonym: -delta, word: delta}.get(other, 0)
            errors.append((output - target) ** 2)
    assert_same_with_gradients(model, fast_losses(trainer), torch.stack(errors).mean(0, keepdim=True))


def regada_video(model, seconds, action, kept=1.0):
    heads = []
    queries = model.query(model.words[action]).chunk(4)
    shares = (queries, model.key(seconds).chunk(4, 1), model.value(seconds).chunk(4, 1))
    for query, keys, values in zip(*shares, strict=True):
        heads.append(kept * (keys @ query / math.sqrt(len(query))).softmax(0) @ values)
    return model.second(kept * model.first(model.out(torch.cat(heads))))


def regada_pairs(model, kept=1.0):
    """Every pair in one batch, with PyTorch's own batch normalisation."""
    pairs = list(itertools.product(range(len(model.words)), range(len(model.adverb_words))))
    adverbs = torch.stack([model.project_adverb(model.adverb_words[adverb]) for _, adverb in pairs])
    actions = torch.stack([model.project_action(model.words[action]) for action, _ in pairs])
    outputs = []
    for layers in (model.gate, model.residual):
        scale = layers.norm_scale.flatten()
        shift = layers.norm_shift.flatten()
        normalised = functional.batch_norm(torch.cat([adverbs, actions], 1), None, None, scale, shift, training=True)
        outputs.append(layers.second(functional.leaky_relu(kept * layers.first(normalised), 0.2)))
    gate, residual = outputs
    return dict(zip(pairs, model.mix[0] * gate.sigmoid() * adverbs + model.mix[1] * residual, strict=True))


def test_regada(toy):
    trainer = started(toy, method="regada", dimension=8)
    model = trainer.model
    generator = torch.Generator().manual_seed(0)
    for parameter in model.parameters():  # so that no scale is 1, and no shift 0
        parameter.data += 0.1 * torch.randn(parameter.shape, generator=generator)

    pairs = regada_pairs(model, 1 / (1 - regada.TEXT_DROPOUT))
    losses = []
    for seconds, action, adverb in each_row(trainer):
        video = regada_video(model, seconds, action, 1 / 0.7)
        antonym = model.labels.opposite[adverb] if model.labels.has_antonym[adverb] else (adverb + 1) % 4
        own = pairs[action, adverb]
        action_loss = (torch.dist(video, own) - torch.dist(video, pairs[(action + 1) % 3, adverb]) + 1).relu()
        adverb_loss = (torch.dist(video, own) - torch.dist(video, pairs[action, antonym]) + 1).relu()
        losses.append(torch.stack([action_loss, 2 * adverb_loss, ((video - own) ** 2).mean()]))
    assert_same_with_gradients(model, fast_losses(trainer), torch.stack(losses).mean(0))

    def cosines(seconds, action):
        video = regada_video(model, seconds, action)
        return torch.stack([torch.cosine_similarity(video, pairs[action, adverb], 0) for adverb in range(4)])

    pairs = regada_pairs(model)
    assert_scores(trainer, cosines)


def test_sharpness_recovers_the_scale_of_true_log_odds():
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 2, 20_000)
    leads = np.where(rng.random(len(odds)) < expit(odds), odds, -odds)
    assert fitted_sharpness(leads / 300) == pytest.approx(300, rel=0.05)
    assert expit(fitted_sharpness(np.ones(8))) == pytest.approx(0.9, abs=1e-3)
    assert 0 < fitted_sharpness(-np.ones(8)) < 0.01


def test_the_action_classifier_takes_constant_columns_and_actions_with_no_rows():
    actions = np.tile([0, 2], 20)
    means = np.random.default_rng(0).normal(size=(40, 60)).astype(np.float32)
    means[:, :5] += 3 * actions[:, None]
    means[:, -1] = 1e6
    log_probabilities = ActionClassifier.fit(means[:20], actions[:20], 3).log_probabilities(means[20:])
    assert np.isfinite(log_probabilities).all()
    assert log_probabilities.argmax(1).tolist() == actions[20:].tolist()
