"""One training loop for every method, with the state that a checkpoint keeps."""

import math

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline.clip_features import FeatureLoader
from adverb_mining.baseline.learning_curve import CurvePoint
from adverb_mining.baseline.models.action_modifiers import ActionModifiers
from adverb_mining.baseline.objective import EncodedRows, NamedScalars, Objective
from adverb_mining.baseline.settings import LAST
from adverb_mining.baseline.training_data import TrainingData
from adverb_mining.dataset.scoring.metrics import Floats, ScoredRows
from adverb_mining.dataset.scoring.paired import Comparisons, PairedGroups
from adverb_mining.defaults import PAIRED_ACCURACY
from adverb_mining.errors import InputError
from adverb_mining.schema import TRAIN, UNLABELLED, VALIDATION

# A checkpoint's keys are "NAME" for the best weights, "now/NAME" for the latest, and "adam NUMBER/NAME" for Adam's.
_LATEST = "now"
_ADAM = "adam "


class Trainer:
    """Trains a model an epoch at a time, and keeps the weights that are best on validation.

    Each epoch draws from a generator of its own, so `state()` and the curve are all that resuming needs.

    Args:
        data: The rows and the settings.
        device: Where to train.
        word_width: The size of the word vectors.
    """

    def __init__(self, data: TrainingData, device: torch.device, word_width: int) -> None:
        self.data = data
        self.settings = data.settings
        self.model = ActionModifiers(
            data.settings, len(data.labels.actions), len(data.labels.adverbs), data.stores.source.width, word_width
        ).to(device)
        self.rows = EncodedRows.of(data, FeatureLoader(data.stores, device, data.settings.window))
        self.objective = Objective(self.model, data, self.rows)
        self.optimiser = torch.optim.Adam(
            self.model.parameters(), weight_decay=self.settings.weight_decay, fused=device.type in ("cpu", "cuda")
        )
        self._validation_groups = PairedGroups(data.parts[VALIDATION], data.labels)
        self.curve: list[CurvePoint] = []
        self.best_weights: dict[str, Tensor] = {}

    @classmethod
    def fresh(cls, data: TrainingData, device: torch.device, action_vectors: np.ndarray) -> "Trainer":
        """Return a trainer of an untrained model on the data and the device, with these vectors for the actions."""
        trainer = cls(data, device, action_vectors.shape[1])
        trainer.model.set_words(action_vectors)
        if data.settings.standardise:
            trainer.model.set_statistics(trainer.rows.clips[TRAIN])
        return trainer

    @classmethod
    def resumed(
        cls, data: TrainingData, device: torch.device, state: dict[str, Tensor], curve: list[CurvePoint]
    ) -> "Trainer":
        """Return a trainer that goes on where an earlier one stopped.

        Args:
            data: The rows and the settings of the earlier one.
            device: Where to train.
            state: What its `state()` gave, or a finished run's weights.
            curve: Its learning curve.
        """
        best_weights = {}
        latest_weights = {}
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            group, _, name = key.rpartition("/")
            if not group:
                best_weights[name] = tensor
            elif group == _LATEST:
                latest_weights[name] = tensor
            else:
                parameter = int(group.removeprefix(_ADAM))
                moments.setdefault(parameter, {})[name] = tensor
        weights = latest_weights or best_weights

        trainer = cls(data, device, len(weights["projection"]))
        trainer.load_weights(weights)
        trainer.best_weights = best_weights
        trainer.curve = curve
        trainer.optimiser.load_state_dict(trainer.optimiser.state_dict() | {"state": moments})
        return trainer

    @property
    def epochs_done(self) -> int:
        """The number of epochs that have been trained."""
        return len(self.curve)

    def run_epoch(self) -> CurvePoint:
        """Train for an epoch, validate if it is due, and keep the weights if they are the best so far."""
        epoch = self.epochs_done + 1
        point: CurvePoint = {"epoch": epoch}
        for name, value in self.train_epoch(self.epochs_done).items():
            point[name] = float(value)
            if not math.isfinite(point[name]):
                raise InputError(
                    f"The loss is not finite in epoch {epoch}. Check the features for NaN, or lower `learning_rate`."
                )
        is_due = self._is_validation_due(epoch)
        if is_due and len(self.rows.clips[VALIDATION]):
            point |= self._validate()
        self.curve.append(point)
        if is_due and self.best_point() is point:
            self.best_weights = {name: tensor.clone() for name, tensor in self._weights().items()}
        return point

    def _validate(self) -> dict[str, float]:
        scores = self.scores(VALIDATION)
        metrics = ScoredRows(scores, self.rows.adverbs[VALIDATION], self.data.labels.opposite).metrics()
        groups = self._validation_groups
        paired_accuracy = Comparisons(groups, groups.margins(scores)).accuracy()
        if paired_accuracy is None:
            return metrics
        return {PAIRED_ACCURACY: paired_accuracy} | metrics

    def _is_validation_due(self, epoch: int) -> bool:
        if epoch == self.settings.epochs:
            return True
        return epoch > self.settings.adverb_start and epoch % self.settings.validate_every == 0

    def best_point(self) -> CurvePoint:
        """Return the point of the curve that `select` chooses. The later epoch wins a tie."""
        if self.settings.select == LAST:
            return self.curve[-1]
        return max(reversed(self.curve), key=lambda point: point.get(self.settings.select, -1))

    def scores(self, part: str) -> Floats:
        """Return the model's score for each of a part's rows and each adverb."""
        return self.model.scores(self.rows.clips[part], self.rows.actions[part])

    def train_epoch(self, epochs_done: int) -> NamedScalars:
        """Train the epoch after `epochs_done`, and return its mean losses. No step reads back from the device."""
        settings = self.settings
        rng = np.random.default_rng([settings.seed, epochs_done])
        adverbs_started = epochs_done >= settings.adverb_start
        rate_factor = settings.rate_cut if adverbs_started else 1
        self.optimiser.param_groups[0]["lr"] = settings.learning_rate * rate_factor

        labelled = rng.permutation(len(self.rows.clips[TRAIN]))
        unlabelled = rng.permutation(len(self.rows.clips[UNLABELLED]))
        ratio = 0
        if epochs_done >= settings.unlabelled_start and len(unlabelled):
            ratio = settings.ratio
        # Each labelled row gets `ratio` action-only rows, which repeat if there are too few.
        unlabelled = np.resize(unlabelled, (len(labelled), ratio))

        history: dict[str, list[Tensor]] = {}
        for start in range(0, len(labelled), settings.batch_size):
            batch = slice(start, start + settings.batch_size)
            losses = self.objective.step_losses(labelled[batch], unlabelled[batch].flatten(), adverbs_started, rng)
            self.optimiser.zero_grad()
            torch.stack(list(losses.values())).sum().backward()
            self.optimiser.step()
            for name, loss in losses.items():
                history.setdefault(name, []).append(loss.detach())
        means = {name: torch.stack(steps).mean() for name, steps in history.items()}
        return means | self.objective.end_epoch()

    def _weights(self) -> dict[str, Tensor]:
        return self.model.state_dict() | {"thresholds": self.objective.thresholds}

    def state(self) -> dict[str, Tensor]:
        """Return what a checkpoint holds: the best weights, the latest weights, and Adam's moments."""
        state = dict(self.best_weights)
        for name, tensor in self._weights().items():
            state[f"{_LATEST}/{name}"] = tensor
        for parameter, moments in self.optimiser.state_dict()["state"].items():
            for name, tensor in moments.items():
                state[f"{_ADAM}{parameter}/{name}"] = tensor
        return state

    def load_weights(self, weights: dict[str, Tensor]) -> None:
        """Set the model and the thresholds to these weights."""
        model_weights = dict(weights)
        self.objective.thresholds = model_weights.pop("thresholds").to(self.model.words.device)
        self.model.load_state_dict(model_weights)
