"""One training loop for every network, with the state that a checkpoint keeps."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline.examples import Examples, TrainingSet
from adverb_mining.baseline.learning_curve import CurvePoint
from adverb_mining.baseline.model import Weights, finite
from adverb_mining.baseline.settings import LAST
from adverb_mining.errors import InputError

if TYPE_CHECKING:
    from adverb_mining.baseline.networks.network import Network

NamedScalars = dict[str, Tensor]
"""Losses and shares, by their names in the learning curve."""
# A checkpoint's keys are "NAME" for the best weights, "now/NAME" for the latest, and "adam NUMBER/NAME" for Adam's.
_LATEST = "now"
_ADAM = "adam "


class Batch(NamedTuple):
    """The rows of one step."""

    labelled: Examples
    action_only: Examples
    """As many for each labelled row as `action_only_ratio` says."""
    epochs_done: int


class Trainer:
    """Trains a network an epoch at a time, and keeps the weights that are best on validation.

    Each epoch draws from a generator of its own, so `state()` and the curve are all that resuming needs.

    Args:
        model: The network.
        examples: What it learns from.
        curve: The epochs so far. Each further one is appended.
        state: What `state()` gave after the last of them, or None to start afresh.
    """

    def __init__(self, model: "Network", examples: TrainingSet, curve: list[CurvePoint], state: Weights | None) -> None:
        self.model = model
        self.settings = model.settings
        self.examples = examples
        self.curve = curve
        groups: dict[str, Weights] = {}
        for key, array in (state or {}).items():
            group, _, name = key.rpartition("/")
            groups.setdefault(group, {})[name] = array
        self.best_weights = groups.pop("", {})
        if state is None:
            model.start(examples)
        else:
            model.load_weights(groups.pop(_LATEST))

        self.optimiser = torch.optim.Adam(
            model.parameters(), weight_decay=self.settings.weight_decay, fused=model.device.type in ("cpu", "cuda")
        )
        moments = {}
        for group, arrays in groups.items():
            moments[int(group.removeprefix(_ADAM))] = {name: torch.tensor(array) for name, array in arrays.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})

    def run_epoch(self) -> None:
        """Train for an epoch, validate if it is due, and keep the weights if they are the best so far."""
        epochs_done = len(self.curve)
        epoch = epochs_done + 1
        point: CurvePoint = {"epoch": epoch}
        for name, value in self.train_epoch(epochs_done).items():
            point[name] = float(value)
            if not math.isfinite(point[name]):
                raise InputError(
                    f"The loss is not finite in epoch {epoch}. Check the features for NaN, or lower `learning_rate`."
                )
        is_due = self._is_validation_due(epoch)
        if is_due and len(self.examples.validation):
            scores = self.model.scores(self.examples.validation.clips, self.examples.validation_actions)
            point |= self.examples.validate(finite(scores))
        self.curve.append(point)
        if is_due and self.best_point() is point:
            self.best_weights = self.model.weights()

    def _is_validation_due(self, epoch: int) -> bool:
        if epoch == self.settings.epochs:
            return True
        has_adverbs = epoch > (self.settings.adverb_start or 0)
        return has_adverbs and epoch % self.settings.validate_every == 0

    def best_point(self) -> CurvePoint:
        """Return the point of the curve that `select` chooses. The later epoch wins a tie."""
        if self.settings.select == LAST:
            return self.curve[-1]
        return max(reversed(self.curve), key=lambda point: point.get(self.settings.select, -1))

    def train_epoch(self, epochs_done: int) -> NamedScalars:
        """Train the epoch after `epochs_done`, and return its mean losses. No step reads back from the device."""
        examples = self.examples
        batch_size = self.settings.batch_size
        rng = np.random.default_rng([self.settings.seed, epochs_done])
        self.optimiser.param_groups[0]["lr"] = self.model.learning_rate(epochs_done)

        labelled = rng.permutation(len(examples.train))
        action_only = rng.permutation(len(examples.action_only))
        # Action-only rows repeat if there are too few.
        action_only = np.resize(action_only, (len(labelled), self.model.action_only_ratio(epochs_done)))

        history: dict[str, list[Tensor]] = {}
        for start in range(0, len(labelled), batch_size):
            rows = slice(start, start + batch_size)
            batch = Batch(examples.train[labelled[rows]], examples.action_only[action_only[rows].ravel()], epochs_done)
            losses = self.model.losses(batch, rng)
            self.optimiser.zero_grad()
            torch.stack(list(losses.values())).sum().backward()
            self.optimiser.step()
            for name, loss in losses.items():
                history.setdefault(name, []).append(loss.detach())
        means = {name: torch.stack(steps).mean() for name, steps in history.items()}
        return means | self.model.end_epoch()

    def state(self) -> Weights:
        """Return what a checkpoint holds: the best weights, the latest weights, and Adam's moments."""
        state = dict(self.best_weights)
        for name, array in self.model.weights().items():
            state[f"{_LATEST}/{name}"] = array
        for parameter, moments in self.optimiser.state_dict()["state"].items():
            for name, tensor in moments.items():
                state[f"{_ADAM}{parameter}/{name}"] = tensor.cpu().numpy()
        return state
