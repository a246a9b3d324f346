"""Action Modifiers, which embeds a clip as f(x, a) and an action-adverb pair as g(a, m), in one space.

Doughty et al., CVPR 2020, with the settings of Doughty and Snoek, CVPR 2022.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.special import log_softmax
from torch import Tensor, nn
from torch.nn import functional

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.model import PairScores, RankedPairs, axis_count
from adverb_mining.baseline.networks.chunks import ClipChunk
from adverb_mining.baseline.networks.distances import distances_to_adverbs, distances_to_pairs, pairs_in_table
from adverb_mining.baseline.networks.grouped_product import apply_each
from adverb_mining.baseline.networks.negatives import opposed_adverbs, other_actions
from adverb_mining.baseline.networks.split_attention import SplitAttentionNetwork
from adverb_mining.baseline.networks.trainer import Batch, NamedScalars
from adverb_mining.baseline.settings import Settings
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.splits.split import CONTRAST, SEEN, Split
from adverb_mining.defaults import PAPER_METRIC
from adverb_mining.errors import InputError
from adverb_mining.schema import TRAIN, UNLABELLED


class ActionModifiers(SplitAttentionNetwork):
    """Attention over a clip's seconds, and a matrix for each adverb that modifies an action's frozen vector."""

    # The paper's five methods take the same settings, so that one set serves a comparison. None is derived.
    defaults: ClassVar[Mapping[str, Any]] = {
        "epochs": 1000,
        "batch_size": 128,
        "learning_rate": 1e-4,
        "rate_cut": 0.1,
        "weight_decay": 5e-5,
        "margin": 0.5,
        "dropout": 0.1,
        "dimension": 300,
        "standardise": False,
        "adverb_start": None,
        "unlabelled_start": None,
        "ratio": None,
        "unlabelled_weight": 1.0,
        "picks": 1,
        "pick_by": "margin",
        "threshold": "fixed",
        "tau": 0.6,
        "smoothing": 0.1,
        "simulate_views": False,
        "select": PAPER_METRIC,
        "validate_every": None,
    }

    thresholds: Tensor
    """The confidence that a pseudo-label of each adverb must pass."""

    def add_layers(self) -> None:
        """Add the modifiers, which start as the identity."""
        adverbs = len(self.labels.adverbs)
        self.modifiers = nn.Parameter(torch.eye(self.settings.dimension).repeat(adverbs, 1, 1))
        first_threshold = 0.0 if self.settings.threshold == "none" else float(self.settings.tau)
        self.register_buffer("thresholds", torch.full((adverbs,), first_threshold))

    @classmethod
    def completed(cls, given: Settings, split: Split, labels: Labels) -> Settings:
        """Return the `given` settings with the defaults filled in, for a split and its labels."""
        settings = super().completed(given, split, labels)
        epochs = settings.epochs
        adverb_start = epochs // 5 if given.adverb_start is None else given.adverb_start
        if adverb_start >= epochs:
            raise InputError(f"`adverb_start` cannot be {adverb_start}. Make it less than `epochs`.")
        # In the adverbs' first epoch every modifier is still the identity, so every clip would get the same picks.
        wait = 1
        if settings.threshold == "none":  # nothing holds back the picks of adverbs that have hardly been trained
            wait = max(1, epochs // 10)
        ratio = 1
        if split.task in (SEEN, CONTRAST):
            ratio = max(1, round(len(split.parts[UNLABELLED]) / len(split.parts[TRAIN])))
        return replace(
            settings,
            picks=min(settings.picks, axis_count(labels)),  # one more would be the antonym of another pick
            adverb_start=adverb_start,
            unlabelled_start=adverb_start + wait if given.unlabelled_start is None else given.unlabelled_start,
            ratio=given.ratio or ratio,
            validate_every=given.validate_every or max(1, epochs // 50),
        )

    def learning_rate(self, epochs_done: int) -> float:
        """Return Adam's rate in the next epoch, which is cut once the adverbs start."""
        if epochs_done < self.settings.adverb_start:
            return self.settings.learning_rate
        return self.settings.learning_rate * self.settings.rate_cut

    def losses(self, batch: Batch, rng: np.random.Generator) -> NamedScalars:
        """Return the two triplet losses of a batch's labelled rows."""
        return self.labelled_losses(batch, None, rng)

    def labelled_losses(self, batch: Batch, table: Tensor | None, rng: np.random.Generator) -> NamedScalars:
        """Return the losses of a batch's labelled rows, from the `table` of pairs if that is there already."""
        rows = batch.labelled
        actions = self.tensor(rows.actions)
        others = self.tensor(other_actions(rows.actions, self.labels, rng))
        videos, _ = self.embed_videos(self.reader.chunks(rows.clips), actions, rng)
        if batch.epochs_done < self.settings.adverb_start:  # the adverb loss is a constant so far
            to_own = (self.words[actions].relu() - videos).norm(dim=1)
            to_other = (self.words[others].relu() - videos).norm(dim=1)
            return {"action_loss": (to_own - to_other + self.settings.margin).relu().mean()}
        adverbs = self.tensor(rows.adverbs[:, None])
        action_losses, adverb_losses = self.triplet_losses(videos, actions, others, adverbs, table, rng)
        return {"action_loss": action_losses.mean(), "adverb_loss": adverb_losses.mean()}

    def triplet_losses(
        self,
        videos: Tensor,
        actions: Tensor,
        others: Tensor,
        adverbs: Tensor,
        table: Tensor | None,
        rng: np.random.Generator,
    ) -> tuple[Tensor, Tensor]:
        """Return the action loss and the adverb loss, both shaped as `adverbs`.

        Args:
            videos: Each clip's embedding f(x, a).
            actions: Each clip's action.
            others: Each clip's negative action.
            adverbs: Each clip's one or more adverbs, as [clips, k].
            table: Every g(a, m), or None to compute those that are needed.
            rng: Draws the negative of an unpaired adverb.
        """
        opposed = self.tensor(opposed_adverbs(self.labels, rng))
        # The true pair, the pair with another action, and the pair with the antonym are measured in one call.
        triplet_actions = torch.stack([actions, others, actions], 1).repeat_interleave(adverbs.shape[1], 1)
        triplet_adverbs = torch.cat([adverbs, adverbs, opposed[adverbs]], 1)
        if table is None:
            pairs, positions = self._embed_pairs(triplet_actions, triplet_adverbs)
        else:
            pairs, positions = pairs_in_table(table, triplet_actions, triplet_adverbs)
        to_own, to_other_action, to_antonym = distances_to_pairs(videos, pairs, positions).chunk(3, 1)
        margin = self.settings.margin
        return (to_own - to_other_action + margin).relu(), (to_own - to_antonym + margin).relu()

    def pair_table(self, words: Tensor | None = None) -> Tensor:
        """Return g(a, m) as [actions, adverbs, size], for the model's own actions or for these words."""
        flat = functional.linear(self.words if words is None else words, self.modifiers.flatten(0, 1))
        return flat.relu_().view(len(flat), len(self.modifiers), -1)

    def _embed_pairs(self, actions: Tensor, adverbs: Tensor) -> tuple[Tensor, Tensor]:
        """Return some g(a, m), and where these actions and adverbs are among them."""
        action_count = len(self.words)
        adverb_count = len(self.modifiers)
        if not actions.is_cpu or actions.numel() >= action_count * adverb_count:
            return pairs_in_table(self.pair_table(), actions, adverbs)
        # On a CPU, a batch's few hundred pairs cost less than the whole table.
        wanted, positions = torch.unique(adverbs * action_count + actions, return_inverse=True)
        pairs_per_adverb = torch.bincount(wanted // action_count, minlength=adverb_count).tolist()
        groups = self.words[wanted % action_count].split(pairs_per_adverb)
        return apply_each(self.modifiers, groups).relu(), positions

    def adverb_scores(self, clips: ClipFeatures, actions: Codes, words: Tensor) -> Iterator[Tensor]:
        """Yield minus the distance from each clip to its action, one of the words, under each adverb."""
        table = self.pair_table(words)
        for chunks, batch_actions in self.in_batches(clips, actions):
            videos, _ = self.embed_videos(chunks, batch_actions, words=words)
            yield -distances_to_adverbs(videos, table, batch_actions)

    def scores_under_every_action(self, chunks: list[ClipChunk]) -> Iterator[Tensor]:
        """Yield minus the distance from each of the chunks' clips to every pair."""
        table = self.pair_table()
        for chunk in chunks:
            yield -torch.cdist(self.embed_under_every_action(chunk), table).transpose(0, 1)

    def pair_scores(self, clips: ClipFeatures) -> PairScores:
        """Return the clips' scores for every pair. An action's probability is the softmax of its pairs' mean score."""
        scores = self.every_pair(clips)
        return PairScores(log_softmax(scores.mean(2), 1), scores)

    def ranked_pairs(self, clips: ClipFeatures, new_action: str | None) -> RankedPairs:
        """Rank the pairs for the clips: by distance, if a `new_action` gives the attention its query."""
        if new_action is None:
            return super().ranked_pairs(clips, None)
        scores = self._nearness(self._embed_as(clips, new_action))
        return RankedPairs(scores, scores)

    def describe(self, clips: ClipFeatures, new_action: str) -> Floats:
        """Return minus the distance to every pair from the mean of the clips of a `new_action`."""
        return self._nearness(self._embed_as(clips, new_action).mean(0, keepdim=True))[0]

    def min_confidence(self) -> Floats:
        """Return the thresholds. That of an adverb which was never picked is 0, so even odds are the floor."""
        return np.maximum(self.thresholds.cpu().numpy(), super().min_confidence())

    @torch.no_grad()
    def _embed_as(self, clips: ClipFeatures, action: str) -> Tensor:
        word = self.action_words([action])
        batches = self.in_batches(clips, np.zeros(len(clips), np.int64))
        return torch.cat([self.embed_videos(chunks, actions, words=word)[0] for chunks, actions in batches])

    @torch.no_grad()
    def _nearness(self, videos: Tensor) -> Floats:
        table = self.pair_table()
        return -torch.cdist(videos, table.flatten(0, 1)).view(len(videos), *table.shape[:2]).cpu().numpy()


MODEL = ActionModifiers
