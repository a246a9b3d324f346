"""What the checks of the networks against plain loops have in common."""

import math

import numpy as np
import torch

from adverb_mining.baseline.model import ModelSpec
from adverb_mining.baseline.models import model_class
from adverb_mining.baseline.networks.trainer import Trainer
from adverb_mining.baseline.settings import Settings
from adverb_mining.baseline.stores import RunStores
from adverb_mining.baseline.training_data import prepare_data
from adverb_mining.dataset.splits.split_folder import read_split


def started(toy, device="cpu", **settings):
    """A trainer before its first epoch."""
    data = prepare_data(read_split(toy.split), RunStores.open(toy.features), Settings(**settings))
    spec = ModelSpec(data.settings, data.labels, data.stores.source.width, str(toy.glove), device)
    return Trainer(model_class(data.settings.method)(spec), data.examples(), [], None)


def seconds_of(clips, row):
    return torch.tensor(clips.seconds(row))


def plain_video(model, features, action, kept=None):
    """f(x, a), with a key and a value for every second. `kept` scales each head's weights, as dropout does."""
    features = torch.nn.functional.pad(features, (0, -features.shape[1] % 4))
    features = (features - model.centre.flatten()) * model.scale.flatten()
    heads = []
    for head, (share, word) in enumerate(zip(features.chunk(4, 1), model.words[action].chunk(4), strict=True)):
        weights = (model.key(share) @ model.query(word) / math.sqrt(len(word))).softmax(0)
        heads.append((weights if kept is None else weights * kept[head, : len(share)]) @ model.value(share))
    return model.out(torch.cat(heads))


def assert_same_with_gradients(model, fast, plain):
    torch.testing.assert_close(fast, plain, rtol=1e-4, atol=1e-5)
    weights = torch.linspace(1, 2, fast.numel()).view(fast.shape)
    grad_fast = torch.autograd.grad((fast * weights).sum(), model.parameters(), materialize_grads=True)
    grad_plain = torch.autograd.grad((plain * weights).sum(), model.parameters(), materialize_grads=True)
    torch.testing.assert_close(grad_fast, grad_plain, rtol=1e-3, atol=1e-4)


class NextAction:
    def integers(self, low, high, size):
        return np.ones(size, np.int64)
