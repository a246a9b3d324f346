"""The fast model, losses, pseudo-labels and thresholds, against plain loops written from the equations."""

import itertools
import math
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
import torch
from plain_networks import NextAction, assert_same_with_gradients, plain_video, seconds_of, started
from toy_task import make_toy

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.model import ModelSpec
from adverb_mining.baseline.models import fixmatch, pseudo_adverbs, tcl
from adverb_mining.baseline.models.action_modifiers import ActionModifiers
from adverb_mining.baseline.networks import chunks, distances
from adverb_mining.baseline.networks.network import WORD_LENGTH
from adverb_mining.baseline.networks.trainer import Batch
from adverb_mining.baseline.settings import Settings
from adverb_mining.dataset.scoring.labels import Labels


def plain_distance(model, video, action, adverb):
    return torch.dist(video, (model.modifiers[adverb] @ model.words[action]).relu())


def plain_triplets(trainer, video, action, other, adverb):
    to_own = plain_distance(trainer.model, video, action, adverb)
    to_other_action = plain_distance(trainer.model, video, other, adverb)
    to_antonym = plain_distance(trainer.model, video, action, trainer.model.labels.opposite[adverb])
    margin = trainer.settings.margin
    return (to_own - to_other_action + margin).relu(), (to_own - to_antonym + margin).relu()


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return make_toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "_CPU_VALUES", 150)
    monkeypatch.setattr(distances, "_CPU_VALUES", 300)


def start(toy, **settings):
    """A trainer whose modifiers differ."""
    usual = {"method": "pseudo-adverbs", "dimension": 8, "dropout": 0, "adverb_start": 0, "unlabelled_start": 0}
    trainer = started(toy, **usual | settings)
    with torch.no_grad():
        trainer.model.set_words(np.random.default_rng(0).standard_normal((3, 8), np.float32))
        trainer.model.modifiers += 0.2 * torch.randn(4, 8, 8, generator=torch.Generator().manual_seed(0))
    return trainer


def step_losses(trainer, labelled, action_only, rng, epochs_done=0):
    examples = trainer.examples
    return trainer.model.losses(Batch(examples.train[labelled], examples.action_only[action_only], epochs_done), rng)


def bare_model(width, **settings):
    labels = Labels(["cook", "run", "throw"], {"quickly": "slowly", "slowly": "quickly"})
    return ActionModifiers(ModelSpec(Settings(dimension=8, tau=0.6, **settings), labels, width, "", "cpu"))


@pytest.mark.parametrize("width", [12, 7])
@pytest.mark.parametrize("standardise", [False, True])
def test_pooling_before_projecting_changes_neither_values_nor_gradients(width, standardise):
    rng = np.random.default_rng(0)
    lengths = np.array([3, 1, 40, 3, 2, 5])
    actions = torch.tensor([0, 1, 2, 0, 1, 1])
    vectors = [rng.normal(1, 2, (60, width)).astype(np.float32) for _ in range(2)]
    clips = ClipFeatures(vectors, np.array([0, 1, 0, 1, 0, 0]), lengths.cumsum() - lengths, lengths)
    model = bare_model(width, standardise=standardise, dropout=0.3)
    model.set_words(rng.standard_normal((3, 5), np.float32))
    if standardise:
        model.set_statistics(clips)
        seconds = torch.cat([seconds_of(clips, row) for row in range(6)])
        torch.testing.assert_close(model.centre.flatten()[:width], seconds.mean(0))
        torch.testing.assert_close(model.scale.flatten()[:width], 1 / seconds.std(0, correction=0))
    draws = np.random.default_rng(1)
    kept = {}
    for chunk in model.reader.chunks(clips):
        mask = torch.from_numpy(draws.random((len(chunk.positions), 4, chunk.seconds.shape[1])) >= 0.3) / 0.7
        kept |= dict(zip(chunk.positions.tolist(), mask, strict=True))

    dropped, clean = model.embed_videos(model.reader.chunks(clips), actions, np.random.default_rng(1), also_clean=True)

    plain = []
    for action in range(3):
        plain.append(torch.stack([plain_video(model, seconds_of(clips, row), action) for row in range(6)]))
    torch.testing.assert_close(clean, torch.stack([plain[actions[row]][row] for row in range(6)]))
    for chunk in model.reader.chunks(clips):
        expected = torch.stack(plain)[:, chunk.positions]
        torch.testing.assert_close(model.embed_under_every_action(chunk), expected)
    with_dropout = [plain_video(model, seconds_of(clips, row), actions[row], kept[row]) for row in range(6)]
    assert_same_with_gradients(model, dropped, torch.stack(with_dropout))


@pytest.mark.parametrize("count", [3, 20], ids=["only the batch's pairs", "the whole table"])
def test_supervised_losses(toy, count):
    trainer = start(toy, method="action-modifiers", margin=1.0)
    rows = np.arange(count) * 2
    fast = step_losses(trainer, rows, np.arange(0), NextAction())
    plain = []
    for row in rows:
        action = trainer.examples.train.actions[row]
        adverb = trainer.examples.train.adverbs[row]
        video = plain_video(trainer.model, seconds_of(trainer.examples.train.clips, row), action)
        plain.append(torch.stack(plain_triplets(trainer, video, action, (action + 1) % 3, adverb)))
    assert_same_with_gradients(trainer.model, torch.stack(list(fast.values())), torch.stack(plain).mean(0))


def test_actions_alone_train_as_identity_modifiers_would_and_leave_them_frozen(toy):
    trainer = start(toy, method="action-modifiers", adverb_start=5)
    trainer.model.modifiers.data[:] = torch.eye(8)
    alone = step_losses(trainer, np.arange(20), np.arange(0), NextAction())
    both = step_losses(trainer, np.arange(20), np.arange(0), NextAction(), epochs_done=5)
    torch.testing.assert_close(alone["action_loss"], both["action_loss"])
    for epoch in range(1, 7):
        trainer.run_epoch()
        assert (trainer.model.modifiers == torch.eye(8)).all() == (epoch <= 5)
        assert trainer.optimiser.param_groups[0]["lr"] == pytest.approx(1e-4 if epoch <= 5 else 1e-5)


@pytest.mark.parametrize(
    ("settings", "picks", "judged_view", "trained_view"),
    [
        ({"method": "pseudo-adverbs"}, 2, "plain", "plain"),
        ({"method": "pseudo-adverbs", "pick_by": "nearest"}, 2, "plain", "plain"),
        ({"method": "pseudo-label"}, 1, "plain", "plain"),
        ({"method": "fixmatch"}, 1, "weak", "strong"),
    ],
)
def test_pseudo_labels_their_losses_and_the_next_thresholds(toy, settings, picks, judged_view, trained_view):
    trainer = start(toy, tau=0.8, **settings)
    rows = np.arange(30)
    model = trainer.model
    opposite = trainer.model.labels.opposite
    views = trainer.examples.action_only.views | {"plain": trainer.examples.action_only.clips}
    if trainer.settings.threshold == "adaptive":
        trainer.model.thresholds = torch.tensor([0.5, 0.7, 0.8, 0.9])
    before = trainer.model.thresholds.clone()
    action_losses = []
    adverb_losses = [[] for _ in range(picks)]
    summed = [0.0] * 4
    sides = defaultdict(Counter)
    for row in rows:
        action = trainer.examples.action_only.actions[row]
        judged = plain_video(model, seconds_of(views[judged_view], row), action)
        video = plain_video(model, seconds_of(views[trained_view], row), action)
        near = [math.exp(-plain_distance(model, judged, action, adverb).item()) for adverb in range(4)]
        confidence = [near[adverb] / (near[adverb] + near[opposite[adverb]]) for adverb in range(4)]
        merit = near if settings.get("pick_by") else confidence
        for rank, adverb in enumerate(sorted(range(4), key=merit.__getitem__, reverse=True)[:picks]):
            action_loss, adverb_loss = plain_triplets(trainer, video, action, (action + 1) % 3, adverb)
            action_losses.append(action_loss)
            if confidence[adverb] > before[adverb]:
                adverb_losses[rank].append(adverb_loss)
            summed[adverb] += confidence[adverb]
            sides[action, min(adverb, int(opposite[adverb]))][adverb] += 1
    passed = sum(map(len, adverb_losses))
    assert passed == 30 if settings["method"] == "pseudo-label" else 0 < passed < 30 * picks

    fast = step_losses(trainer, np.arange(4), rows, NextAction())

    rank_means = [sum(of_rank) / max(len(of_rank), 1) for of_rank in adverb_losses]
    plain = [sum(action_losses) / (30 * picks), sum(rank_means) / picks]
    pseudo = torch.stack([fast["pseudo_action_loss"], fast["pseudo_adverb_loss"]])
    assert_same_with_gradients(model, pseudo, torch.stack(plain))
    one_sided = sum(max(counts.values()) for counts in sides.values())
    shares = {"picks_passed": passed / (30 * picks), "picks_one_sided": one_sided / (30 * picks)}
    assert {name: float(share) for name, share in trainer.model.end_epoch().items()} == pytest.approx(shares)
    adapted = torch.tensor([0.8 * (total / (30 * picks / 4)) ** 0.1 for total in summed])
    torch.testing.assert_close(trainer.model.thresholds, adapted if settings["method"] == "pseudo-adverbs" else before)


def test_picks_are_made_with_dropout_off(toy):
    picked = []
    for dropout in (0, 0.8):
        trainer = start(toy, dropout=dropout)
        step_losses(trainer, np.arange(4), np.arange(30), np.random.default_rng(0))
        model = trainer.model
        picked.append([model._picked_actions, model._picked_adverbs, model._picked_confidence])
    torch.testing.assert_close(*picked)


def test_no_pick_passing_gives_no_loss():
    assert pseudo_adverbs.mean_over_passed(torch.ones(3, 2), torch.zeros(3, 2, dtype=torch.bool)) == 0


def plain_contrast(twins):
    def similarity(first, second):
        return (torch.cosine_similarity(first, second, 0) / 0.5).exp()

    vectors = list(itertools.chain(*twins))
    total = 0
    for pair in twins:
        for vector, twin in (pair, pair[::-1]):
            to_all = sum(similarity(vector, other) for other in vectors if other is not vector)
            total -= (similarity(vector, twin) / to_all).log()
    return total / len(vectors)


def test_tcl_losses(toy, monkeypatch):
    monkeypatch.setattr(tcl, "CONTRASTED_AT_ONCE", 8)
    trainer = start(toy, method="tcl")
    rows = np.arange(12)
    twins = []
    for row, action in zip(rows, trainer.examples.action_only.actions, strict=False):
        pair = []
        for clips in (trainer.examples.action_only.clips, trainer.examples.action_only.views["fast"]):
            video = plain_video(trainer.model, seconds_of(clips, row), action)
            to_adverbs = [plain_distance(trainer.model, video, action, adverb) for adverb in range(4)]
            pair.append((-torch.stack(to_adverbs)).softmax(0))
        twins.append(pair)
    means = []
    for adverb in range(4):
        normal_group = [normal for normal, _ in twins if normal.argmax() == adverb]
        fast_group = [fast for _, fast in twins if fast.argmax() == adverb]
        if normal_group and fast_group:
            means.append([sum(normal_group) / len(normal_group), sum(fast_group) / len(fast_group)])
    assert len(means) > 1
    plain = [(8 * plain_contrast(twins[:8]) + 4 * plain_contrast(twins[8:])) / 12, plain_contrast(means)]

    fast = step_losses(trainer, np.arange(4), rows, NextAction())

    both = torch.stack([fast["instance_loss"], fast["group_loss"]])
    assert_same_with_gradients(trainer.model, both, torch.stack(plain))


def test_simulated_views_stay_inside_their_clip():
    clips = ClipFeatures(
        [np.arange(1, 10, dtype=np.float32)[:, None].repeat(4, 1)], np.zeros(2, int), np.array([0, 5]), np.array([5, 4])
    )
    reader = chunks.ChunkReader(torch.device("cpu"), 4, 4)
    assert tcl.sped_up(reader, clips)[0].gather()[:, 0, :, 0].tolist() == [[1, 3, 5], [6, 8, 8]]
    for seed in range(20):
        (strong,) = fixmatch.degraded(reader, clips, np.random.default_rng(seed))
        seen = replace(strong, column_scale=None).gather()
        assert (~strong.padding).sum(-1).flatten().tolist() == [3, 2] and seen[0].max() <= 5 < seen[1].min()
        assert set((strong.gather() / seen).flatten().tolist()) <= {0, 1.25}


@pytest.mark.parametrize(
    ("width", "length", "unchanged"), [(8, 5.5, True), (8, 1, False), (5, 40, False), (30, 1, False)]
)
def test_word_vectors_are_brought_to_gloves_scale(width, length, unchanged):
    vectors = np.random.default_rng(0).standard_normal((3, width), np.float32)
    vectors *= length / np.linalg.norm(vectors, axis=1, keepdims=True)
    model = bare_model(4)
    model.set_words(vectors)
    assert np.array_equal(model.words, vectors) == unchanged
    assert model.words.norm(dim=1).mean() == pytest.approx(length if unchanged else WORD_LENGTH)
