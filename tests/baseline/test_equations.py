"""The fast model, losses, pseudo-labels and thresholds, against plain loops written from the equations."""

import math
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
import torch
from toy_task import make_toy

from adverb_mining.baseline import clips as clips_module
from adverb_mining.baseline import distances, losses
from adverb_mining.baseline.clips import Clips, Features
from adverb_mining.baseline.data import prepare
from adverb_mining.baseline.model import WORD_LENGTH, ActionModifiers
from adverb_mining.baseline.settings import METHODS, Settings
from adverb_mining.baseline.stores import Stores
from adverb_mining.baseline.trainer import Trainer
from adverb_mining.dataset.splits.split_folder import read_split


def plain_video(model, features, action, kept=None):
    """f(x, a), with a key and a value for every second. `kept` scales each head's weights, as dropout does."""
    features = torch.nn.functional.pad(features, (0, -features.shape[1] % 4))
    features = (features - model.centre.flatten()) * model.scale.flatten()
    heads = []
    for head, (share, word) in enumerate(zip(features.chunk(4, 1), model.words[action].chunk(4), strict=True)):
        weights = (model.key(share) @ model.query(word) / math.sqrt(len(word))).softmax(0)
        heads.append((weights if kept is None else weights * kept[head, : len(share)]) @ model.value(share))
    return model.out(torch.cat(heads))


def plain_distance(model, video, action, adverb):
    return torch.dist(video, (model.modifiers[adverb] @ model.words[action]).relu())


def plain_triplets(trainer, video, action, other, adverb):
    own, other_action, other_adverb = (
        plain_distance(trainer.model, video, *pair)
        for pair in ((action, adverb), (other, adverb), (action, trainer.opposite[adverb]))
    )
    return tuple((own - negative + trainer.settings.margin).relu() for negative in (other_action, other_adverb))


def seconds_of(clips, row):
    return clips.vectors[clips.store[row]][clips.starts[row] :][: clips.lengths[row]]


def assert_same_with_gradients(model, fast, plain):
    torch.testing.assert_close(fast, plain, rtol=1e-4, atol=1e-5)
    weights = torch.linspace(1, 2, fast.numel()).view(fast.shape)
    one, other = (
        torch.autograd.grad((value * weights).sum(), model.parameters(), materialize_grads=True)
        for value in (fast, plain)
    )
    torch.testing.assert_close(one, other, rtol=1e-3, atol=1e-4)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return make_toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(clips_module, "_CPU_VALUES", 150)
    monkeypatch.setattr(distances, "_CPU_VALUES", 300)


def start(toy, device="cpu", **settings):
    """A trainer whose modifiers differ, and whose other action is always the next one."""
    stores = Stores.open(toy.features)
    settings = Settings(**{"dimension": 8, "dropout": 0, "adverb_start": 0, "unlabelled_start": 0} | settings)
    data = prepare(read_split(toy.split), stores, settings)
    words = np.random.default_rng(0).standard_normal((3, 8), np.float32)
    trainer = Trainer.fresh(data, Features(stores, torch.device(device)), words)
    with torch.no_grad():
        trainer.model.modifiers += 0.2 * torch.randn(4, 8, 8, generator=torch.Generator().manual_seed(0)).to(device)
    return trainer


class NextAction:
    def integers(self, low, high, size):
        return np.ones(size, np.int64)


@pytest.mark.parametrize("width", [12, 7])
@pytest.mark.parametrize("standardise", [False, True])
def test_pooling_before_projecting_changes_neither_values_nor_gradients(width, standardise):
    chance = np.random.default_rng(0)
    lengths, actions = np.array([3, 1, 40, 3, 2, 5]), torch.tensor([0, 1, 2, 0, 1, 1])
    vectors = [torch.from_numpy(chance.normal(1, 2, (60, width)).astype(np.float32)) for _ in range(2)]
    clips = Clips(vectors, np.array([0, 1, 0, 1, 0, 0]), lengths.cumsum() - lengths, lengths)
    model = ActionModifiers(Settings(dimension=8, standardise=standardise), 3, 2, width, 5)
    model.set_words(chance.standard_normal((3, 5), np.float32))
    if standardise:
        model.set_statistics(clips)
        seconds = torch.cat([seconds_of(clips, row) for row in range(6)])
        torch.testing.assert_close(model.centre.flatten()[:width], seconds.mean(0))
        torch.testing.assert_close(model.scale.flatten()[:width], 1 / seconds.std(0, correction=0))
    draws, kept = np.random.default_rng(1), {}
    for chunk in clips.chunks():
        mask = torch.from_numpy(draws.random((len(chunk.places), 4, chunk.seconds.shape[1])) >= 0.3) / 0.7
        kept |= dict(zip(chunk.places.tolist(), mask, strict=True))

    dropped, clean = model.videos(clips, actions, 0.3, np.random.default_rng(1), also_clean=True)

    plain = [[plain_video(model, seconds_of(clips, row), action) for row in range(6)] for action in range(3)]
    torch.testing.assert_close(clean, torch.stack([plain[actions[row]][row] for row in range(6)]))
    for chunk in clips.chunks():
        expected = torch.stack([torch.stack([line[row] for row in chunk.places]) for line in plain])
        torch.testing.assert_close(model.videos_under_every_action(chunk), expected)
    with_dropout = [plain_video(model, seconds_of(clips, row), actions[row], kept[row]) for row in range(6)]
    assert_same_with_gradients(model, dropped, torch.stack(with_dropout))


@pytest.mark.parametrize("count", [3, 20], ids=["only the batch's pairs", "the whole table"])
def test_supervised_losses(toy, count):
    trainer, rows = start(toy, method="action-modifiers", margin=1.0), np.arange(count) * 2
    fast = trainer.step_losses(rows, np.arange(0), True, NextAction())
    plain = []
    for row in rows:
        action, adverb = trainer.actions["train"][row], trainer.adverbs["train"][row]
        video = plain_video(trainer.model, seconds_of(trainer.clips["train"], row), action)
        plain.append(torch.stack(plain_triplets(trainer, video, action, (action + 1) % 3, adverb)))
    assert_same_with_gradients(trainer.model, torch.stack(list(fast.values())), torch.stack(plain).mean(0))


def test_actions_alone_train_as_identity_modifiers_would_and_leave_them_frozen(toy):
    trainer = start(toy, method="action-modifiers", adverb_start=5)
    trainer.model.modifiers.data[:] = torch.eye(8)
    alone, both = (trainer.step_losses(np.arange(20), np.arange(0), on, NextAction()) for on in (False, True))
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
    trainer, rows = start(toy, tau=0.8, **settings), np.arange(30)
    model, views = trainer.model, trainer.views | {"plain": trainer.clips["unlabelled"]}
    if trainer.settings.threshold == "adaptive":
        trainer.thresholds = torch.tensor([0.5, 0.7, 0.8, 0.9])
    before = trainer.thresholds.clone()
    action_losses, adverb_losses, summed = [], [[] for _ in range(picks)], [0.0] * 4
    sides = defaultdict(Counter)
    for row in rows:
        action = trainer.actions["unlabelled"][row]
        judged, video = (plain_video(model, seconds_of(views[one], row), action) for one in (judged_view, trained_view))
        near = [math.exp(-plain_distance(model, judged, action, adverb).item()) for adverb in range(4)]
        confidence = [near[adverb] / (near[adverb] + near[trainer.opposite[adverb]]) for adverb in range(4)]
        merit = near if settings.get("pick_by") else confidence
        for rank, adverb in enumerate(sorted(range(4), key=merit.__getitem__, reverse=True)[:picks]):
            action_loss, adverb_loss = plain_triplets(trainer, video, action, (action + 1) % 3, adverb)
            action_losses.append(action_loss)
            adverb_losses[rank] += [adverb_loss] * bool(confidence[adverb] > before[adverb])
            summed[adverb] += confidence[adverb]
            sides[action, min(adverb, int(trainer.opposite[adverb]))][adverb] += 1
    passed = sum(map(len, adverb_losses))
    assert passed == 30 if settings["method"] == "pseudo-label" else 0 < passed < 30 * picks

    fast = trainer.step_losses(np.arange(4), rows, True, NextAction())

    plain = [sum(action_losses) / (30 * picks), sum(sum(one) / max(len(one), 1) for one in adverb_losses) / picks]
    pseudo = torch.stack([fast["pseudo_action_loss"], fast["pseudo_adverb_loss"]])
    assert_same_with_gradients(model, pseudo, torch.stack(plain))
    one_sided = sum(max(counts.values()) for counts in sides.values())
    shares = {"picks_passed": passed / (30 * picks), "picks_one_sided": one_sided / (30 * picks)}
    assert {name: float(share) for name, share in trainer._review_picks().items()} == pytest.approx(shares)
    adapted = torch.tensor([0.8 * (total / (30 * picks / 4)) ** 0.1 for total in summed])
    torch.testing.assert_close(trainer.thresholds, adapted if settings["method"] == "pseudo-adverbs" else before)


def test_picks_are_made_with_dropout_off(toy):
    picked = []
    for dropout in (0, 0.8):
        trainer = start(toy, dropout=dropout)
        trainer.step_losses(np.arange(4), np.arange(30), True, np.random.default_rng(0))
        picked.append(trainer._picked)
    torch.testing.assert_close(*picked)


def test_no_pick_passing_gives_no_loss():
    assert losses.mean_over_passed(torch.ones(3, 2), torch.zeros(3, 2, dtype=torch.bool)) == 0


def plain_contrast(twins):
    everyone = [(number, one) for number, pair in enumerate(twins) for one in pair]
    total = 0
    for number, one in everyone:
        others = [
            (owner, (torch.cosine_similarity(one, other, 0) / 0.5).exp())
            for owner, other in everyone
            if other is not one
        ]
        total -= (sum(like for owner, like in others if owner == number) / sum(like for _, like in others)).log()
    return total / len(everyone)


def test_tcl_losses(toy, monkeypatch):
    monkeypatch.setattr(losses, "CONTRASTED_AT_ONCE", 8)
    trainer, rows = start(toy, method="tcl"), np.arange(12)
    twins = []
    for row, action in zip(rows, trainer.actions["unlabelled"], strict=False):
        speeds = trainer.clips["unlabelled"], trainer.views["fast"]
        videos = [plain_video(trainer.model, seconds_of(clips, row), action) for clips in speeds]
        apart = [[plain_distance(trainer.model, video, action, adverb) for adverb in range(4)] for video in videos]
        twins.append([(-torch.stack(one)).softmax(0) for one in apart])
    groups = [[[pair[s] for pair in twins if pair[s].argmax() == adverb] for s in (0, 1)] for adverb in range(4)]
    means = [[sum(members) / len(members) for members in group] for group in groups if all(group)]
    assert len(means) > 1
    plain = [(8 * plain_contrast(twins[:8]) + 4 * plain_contrast(twins[8:])) / 12, plain_contrast(means)]

    fast = trainer.step_losses(np.arange(4), rows, True, NextAction())

    both = torch.stack([fast["instance_loss"], fast["group_loss"]])
    assert_same_with_gradients(trainer.model, both, torch.stack(plain))


def test_simulated_views_stay_inside_their_clip():
    clips = Clips([torch.arange(1.0, 10)[:, None].repeat(1, 4)], np.zeros(2, int), np.array([0, 5]), np.array([5, 4]))
    assert clips.sped_up().chunks()[0].gather()[:, 0, :, 0].tolist() == [[1, 3, 5], [6, 8, 8]]
    for seed in range(20):
        strong = clips.degraded(np.random.default_rng(seed))
        seen = replace(strong, column_scale=None).chunks()[0].gather()
        assert strong.lengths.tolist() == [3, 2] and seen[0].max() <= 5 < seen[1].min()
        assert set((strong.chunks()[0].gather() / seen).flatten().tolist()) <= {0, 1.25}


@pytest.mark.parametrize(
    ("width", "length", "unchanged"), [(8, 5.5, True), (8, 1, False), (5, 40, False), (30, 1, False)]
)
def test_word_vectors_are_brought_to_gloves_scale(width, length, unchanged):
    vectors = np.random.default_rng(0).standard_normal((3, width), np.float32)
    vectors *= length / np.linalg.norm(vectors, axis=1, keepdims=True)
    model = ActionModifiers(Settings(dimension=8), 3, 2, 4, width)
    model.set_words(vectors)
    assert np.array_equal(model.words, vectors) == unchanged
    assert model.words.norm(dim=1).mean() == pytest.approx(length if unchanged else WORD_LENGTH)


@pytest.mark.parametrize("method", METHODS)
def test_an_epoch_stays_on_its_device_and_reads_nothing_back(toy, method):
    """The meta device has no values, and refuses to mix with the CPU, so it finds what would break or stall a GPU."""
    trainer = start(toy, "meta", method=method, dropout=0.1, simulate_views=True, batch_size=64)
    assert {loss.device.type for loss in trainer.train_epoch(0).values()} == {"meta"}
