"""Pseudo-adverbs (Doughty and Snoek, CVPR 2022): several pseudo-labels a clip, and a threshold for each adverb."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline.examples import Examples
from adverb_mining.baseline.model import ModelSpec
from adverb_mining.baseline.networks.distances import distances_to_adverbs
from adverb_mining.baseline.networks.negatives import other_actions
from adverb_mining.baseline.networks.semi_supervised import SemiSupervised
from adverb_mining.baseline.networks.trainer import NamedScalars


class PseudoAdverbs(SemiSupervised):
    """Trains on the adverbs that it finds likeliest for each action-only clip."""

    defaults: ClassVar[Mapping[str, Any]] = {**SemiSupervised.defaults, "picks": 5, "threshold": "adaptive"}

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._opposite = self.tensor(self.labels.opposite)
        self._has_antonym = self.tensor(self.labels.has_antonym)
        # The pseudo-labels of the epoch so far, with one entry for each step.
        self._picked_actions: list[Tensor] = []
        self._picked_adverbs: list[Tensor] = []
        self._picked_confidence: list[Tensor] = []

    def embed_action_only(self, rows: Examples, actions: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Return the rows' embeddings under their actions: those that are trained, and those that pick the labels."""
        return self.embed_videos(self.reader.chunks(rows.clips), actions, rng, also_clean=True)

    def action_only_losses(self, rows: Examples, table: Tensor, rng: np.random.Generator) -> NamedScalars:
        """Pick pseudo-labels for action-only rows, and return their triplet losses against the table of pairs."""
        actions = self.tensor(rows.actions)
        others = self.tensor(other_actions(rows.actions, self.labels, rng))
        videos, clean = self.embed_action_only(rows, actions, rng)

        adverbs, confidence = self._pick(distances_to_adverbs(clean, table.detach(), actions))
        self._picked_actions.append(actions[:, None].expand_as(adverbs))
        self._picked_adverbs.append(adverbs)
        self._picked_confidence.append(confidence)

        action_losses, adverb_losses = self.triplet_losses(videos, actions, others, adverbs, table, rng)
        passed = confidence > self.thresholds[adverbs]
        return {
            "pseudo_action_loss": action_losses.mean(),
            "pseudo_adverb_loss": mean_over_passed(adverb_losses, passed),
        }

    def _pick(self, distances: Tensor) -> tuple[Tensor, Tensor]:
        """Return each clip's pseudo-labels, best first, and their confidence. The margins are those of `log_odds`."""
        to_rivals = distances[:, self._opposite]
        if not self.labels.has_antonym.all():
            nearest, second = distances.topk(2, largest=False).values.chunk(2, 1)
            to_nearest_other = torch.where(distances == nearest, second, nearest)
            to_rivals = torch.where(self._has_antonym, to_rivals, to_nearest_other)
        margins = to_rivals - distances
        possible_margins = margins.masked_fill(self._has_antonym & (margins < 0), -torch.inf)  # never both of a pair
        merit = possible_margins if self.settings.pick_by == "margin" else -distances
        adverbs = merit.sort(dim=1, descending=True, stable=True).indices[:, : self.settings.picks]
        return adverbs, margins.sigmoid().gather(1, adverbs)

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
        shares = {"picks_passed": (confidence > self.thresholds[adverbs]).float().mean()}

        settings = self.settings
        if settings.threshold == "adaptive":
            summed_confidence = torch.zeros_like(self.thresholds).index_add_(0, adverbs, confidence)
            mean_picks = len(adverbs) / len(self.thresholds)
            self.thresholds = settings.tau * (summed_confidence / mean_picks) ** settings.smoothing

        if self.labels.has_antonym.any():
            counts = confidence.new_zeros(len(self.words), len(self.thresholds))
            counts.index_put_((actions, adverbs), torch.ones_like(confidence), accumulate=True)
            counts = counts.where(self._has_antonym, 0)
            on_commoner_side = counts.maximum(counts[:, self._opposite]).sum() / 2  # each pair is there twice
            shares["picks_one_sided"] = on_commoner_side / counts.sum().clamp(min=1)
        return shares


def mean_over_passed(losses: Tensor, passed: Tensor) -> Tensor:
    """Average each of the k picks' losses over the clips where it passed its threshold, then average the k."""
    mean_of_each_rank = (losses * passed).sum(0) / passed.sum(0).clamp(min=1)
    return mean_of_each_rank.mean()


def _drain(steps: list[Tensor]) -> Tensor:
    """Empty the list, and return its values end to end."""
    values = torch.cat(steps).flatten()
    steps.clear()
    return values


MODEL = PseudoAdverbs
