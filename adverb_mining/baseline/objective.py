"""The losses of one training step. A method only decides what the action-only clips add to them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline.clip_features import ClipFeatures, FeatureLoader, to_device
from adverb_mining.baseline.models import losses
from adverb_mining.baseline.models.action_modifiers import ActionModifiers
from adverb_mining.baseline.models.distances import distances_to_adverbs, pairs_in_table
from adverb_mining.baseline.settings import FIXMATCH, TCL
from adverb_mining.baseline.training_data import VIEWS, TrainingData
from adverb_mining.dataset.codes import Codes
from adverb_mining.schema import TRAIN, UNLABELLED, VALIDATION

NamedScalars = dict[str, Tensor]
"""Losses and shares, by their names in the learning curve."""


@dataclass(frozen=True)
class EncodedRows:
    """A run's rows as the model reads them.

    Attributes:
        clips: The clips of each part.
        actions: The codes of each part's actions.
        adverbs: The codes of the training and the validation part's adverbs.
        views: The action-only clips in each stored view that the method needs.
    """

    clips: dict[str, ClipFeatures]
    actions: dict[str, Codes]
    adverbs: dict[str, Codes]
    views: dict[str, ClipFeatures]

    @classmethod
    def of(cls, data: TrainingData, loader: FeatureLoader) -> "EncodedRows":
        """Encode the rows of the data, with the loader's features."""
        encoded = cls({}, {}, {}, {})
        for part, rows in data.parts.items():
            encoded.clips[part] = loader.of_rows(rows, part)
            encoded.actions[part] = data.labels.action_codes(rows)
            if part in (TRAIN, VALIDATION):
                encoded.adverbs[part] = data.labels.adverb_codes(rows)
        if not data.settings.simulate_views:
            for view in VIEWS.get(data.settings.method, ()):
                encoded.views[view] = loader.of_rows(data.parts[UNLABELLED], UNLABELLED, view)
        return encoded


class Objective:
    """Computes a model's losses on the encoded rows of the data, and keeps the thresholds of its pseudo-labels."""

    def __init__(self, model: ActionModifiers, data: TrainingData, rows: EncodedRows) -> None:
        self._model = model
        self._settings = data.settings
        self._rows = rows
        self._device = model.words.device
        self.opposite = to_device(data.labels.opposite, self._device)
        first_threshold = 0.0 if data.settings.threshold == "none" else data.settings.tau
        self.thresholds = torch.full((len(self.opposite),), first_threshold, device=self._device)
        # The pseudo-labels of the epoch so far, with one entry for each step.
        self._picked_actions: list[Tensor] = []
        self._picked_adverbs: list[Tensor] = []
        self._picked_confidence: list[Tensor] = []

    def step_losses(
        self, labelled: Codes, unlabelled: Codes, adverbs_started: bool, rng: np.random.Generator
    ) -> NamedScalars:
        """Return the losses of one batch.

        Args:
            labelled: The batch's rows of the training part.
            unlabelled: Its rows of the action-only part, which may be none.
            adverbs_started: Whether the epochs of actions alone are over.
            rng: Draws the negative actions and the dropout.
        """
        model = self._model
        settings = self._settings
        actions, other_actions = self._with_other_actions(self._rows.actions[TRAIN][labelled], rng)
        videos, _ = model.embed_videos(self._rows.clips[TRAIN][labelled], actions, settings.dropout, rng)
        if not adverbs_started:  # every modifier is still the identity, so the adverb loss is a constant
            to_own = (model.words[actions].relu() - videos).norm(dim=1)
            to_other = (model.words[other_actions].relu() - videos).norm(dim=1)
            return {"action_loss": (to_own - to_other + settings.margin).relu().mean()}

        table = model.pair_table() if len(unlabelled) else None
        embed_pairs = model.embed_pairs if table is None else partial(pairs_in_table, table)
        adverbs = to_device(self._rows.adverbs[TRAIN][labelled, None], self._device)
        action_losses, adverb_losses = losses.triplet_losses(
            videos, embed_pairs, actions, other_actions, adverbs, self.opposite, settings.margin
        )
        step_losses = {"action_loss": action_losses.mean(), "adverb_loss": adverb_losses.mean()}
        if table is not None:
            unlabelled_losses = self._speed_losses if settings.method == TCL else self._pseudo_losses
            for name, loss in unlabelled_losses(unlabelled, table, rng).items():
                step_losses[name] = settings.unlabelled_weight * loss
        return step_losses

    def end_epoch(self) -> NamedScalars:
        """Adapt the thresholds to the epoch's picks, and return the shares that passed and that are one-sided.

        A pick is one-sided if its action gets that adverb more often than the antonym. A share near 1 means that the
        picks have stopped depending on the video.
        """
        if not self._picked_adverbs:
            return {}
        actions = _drain(self._picked_actions)
        adverbs = _drain(self._picked_adverbs)
        confidence = _drain(self._picked_confidence)
        passed = (confidence > self.thresholds[adverbs]).float().mean()

        settings = self._settings
        if settings.threshold == "adaptive":
            summed = torch.zeros_like(self.thresholds).index_add_(0, adverbs, confidence)
            self.thresholds = losses.adaptive_thresholds(summed, len(adverbs), settings.tau, settings.smoothing)

        counts = confidence.new_zeros(len(self._model.words), len(self.opposite))
        counts.index_put_((actions, adverbs), torch.ones_like(confidence), accumulate=True)
        on_commoner_side = counts.maximum(counts[:, self.opposite]).sum() / 2  # each pair of antonyms is there twice
        return {"picks_passed": passed, "picks_one_sided": on_commoner_side / len(adverbs)}

    def _pseudo_losses(self, rows: Codes, table: Tensor, rng: np.random.Generator) -> NamedScalars:
        """Pick pseudo-labels for action-only rows, and return the triplet losses on them."""
        model = self._model
        settings = self._settings
        actions, other_actions = self._with_other_actions(self._rows.actions[UNLABELLED][rows], rng)
        if settings.method == FIXMATCH:
            with torch.no_grad():
                clean, _ = model.embed_videos(self._view("weak", rows, rng), actions)
            videos, _ = model.embed_videos(self._view("strong", rows, rng), actions, settings.dropout, rng)
        else:
            clips = self._rows.clips[UNLABELLED][rows]
            videos, clean = model.embed_videos(clips, actions, settings.dropout, rng, also_clean=True)

        distances = distances_to_adverbs(clean, table.detach(), actions)
        adverbs, confidence = losses.pick_adverbs(distances, self.opposite, settings.picks, settings.pick_by)
        self._picked_actions.append(actions[:, None].expand_as(adverbs))
        self._picked_adverbs.append(adverbs)
        self._picked_confidence.append(confidence)

        action_losses, adverb_losses = losses.triplet_losses(
            videos, partial(pairs_in_table, table), actions, other_actions, adverbs, self.opposite, settings.margin
        )
        passed = confidence > self.thresholds[adverbs]
        return {
            "pseudo_action_loss": action_losses.mean(),
            "pseudo_adverb_loss": losses.mean_over_passed(adverb_losses, passed),
        }

    def _speed_losses(self, rows: Codes, table: Tensor, rng: np.random.Generator) -> NamedScalars:
        """Return TCL's losses on action-only rows."""
        actions = to_device(self._rows.actions[UNLABELLED][rows], self._device)

        def distances_of(clips: ClipFeatures) -> Tensor:
            videos, _ = self._model.embed_videos(clips, actions, self._settings.dropout, rng)
            return distances_to_adverbs(videos, table, actions)

        normal = distances_of(self._rows.clips[UNLABELLED][rows])
        fast = distances_of(self._view("fast", rows, rng))
        instance_loss, group_loss = losses.speed_contrast(normal, fast)
        return {"instance_loss": instance_loss, "group_loss": group_loss}

    def _view(self, view: str, rows: Codes, rng: np.random.Generator) -> ClipFeatures:
        """Return action-only clips in a stored or a simulated view."""
        if not self._settings.simulate_views:
            return self._rows.views[view][rows]
        clips = self._rows.clips[UNLABELLED][rows]
        if view == "fast":
            return clips.sped_up()
        if view == "strong":
            return clips.degraded(rng)
        return clips

    def _with_other_actions(self, actions: Codes, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Return the actions, and a random different action for each, on the device."""
        count = len(self._model.words)
        offsets = rng.integers(1, max(count, 2), len(actions))
        other_actions = (actions + offsets) % count
        return to_device(actions, self._device), to_device(other_actions, self._device)


def _drain(steps: list[Tensor]) -> Tensor:
    """Empty the list, and return its values end to end."""
    values = torch.cat(steps).flatten()
    steps.clear()
    return values
