"""Action Modifiers with further losses on action-only clips."""

from abc import abstractmethod

import numpy as np
from torch import Tensor

from adverb_mining.baseline.examples import Examples
from adverb_mining.baseline.models import ACTION_MODIFIERS
from adverb_mining.baseline.models.action_modifiers import ActionModifiers
from adverb_mining.baseline.networks.trainer import Batch, NamedScalars
from adverb_mining.baseline.settings import Settings
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.schema import UNLABELLED


class SemiSupervised(ActionModifiers):
    """The base of the methods that differ only in what the action-only clips add."""

    reads_action_only = True

    @abstractmethod
    def action_only_losses(self, rows: Examples, table: Tensor, rng: np.random.Generator) -> NamedScalars:
        """Return the losses of action-only rows. The table holds every g(a, m)."""

    @classmethod
    def completed(cls, given: Settings, split: Split, labels: Labels) -> Settings:
        """Return the `given` settings with the defaults filled in, for a split that has action-only rows."""
        settings = super().completed(given, split, labels)
        start = given.unlabelled_start
        if start is not None and not settings.adverb_start <= start < settings.epochs:
            raise InputError(
                f"`unlabelled_start` cannot be {start}. Make it at least `adverb_start` and less than `epochs`."
            )
        if not len(split.parts[UNLABELLED]):
            raise InputError(
                f"{split.name}: has no action-only rows, which {settings.method} learns from. "
                f'Give a split that has some, or `method="{ACTION_MODIFIERS}"`.'
            )
        return settings

    def action_only_ratio(self, epochs_done: int) -> int:
        """Return the number of action-only rows for each labelled one in the next epoch."""
        return self.settings.ratio if epochs_done >= self.settings.unlabelled_start else 0

    def losses(self, batch: Batch, rng: np.random.Generator) -> NamedScalars:
        """Return the losses of a batch's labelled and action-only rows."""
        if not len(batch.action_only):
            return super().losses(batch, rng)
        table = self.pair_table()
        losses = self.labelled_losses(batch, table, rng)
        for name, loss in self.action_only_losses(batch.action_only, table, rng).items():
            losses[name] = self.settings.unlabelled_weight * loss
        return losses
