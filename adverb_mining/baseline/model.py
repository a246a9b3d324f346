"""What a model is. Training, evaluation, `predict` and `search` know nothing else of one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adverb_mining.baseline.clip_features import ClipFeatures, FeatureLoader
from adverb_mining.baseline.examples import TrainingSet
from adverb_mining.baseline.learning_curve import CurvePoint
from adverb_mining.baseline.settings import Settings
from adverb_mining.dataset.scoring.labels import ACTION, Labels
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError

Weights = dict[str, NDArray[Any]]
"""Arrays of numbers, by name."""
_PAIR_SCORES_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class ModelSpec:
    """All that a model knows before it has been fitted or loaded.

    Attributes:
        settings: The run's settings, with the model's defaults filled in.
        labels: The actions and the adverbs. A word's code is its position there.
        width: The number of features in each second.
        word_vectors: A GloVe text file or a text encoder, for a model that reads words.
        device: Where to compute, for a model that can use a GPU.
    """

    settings: Settings
    labels: Labels
    width: int
    word_vectors: str
    device: str


class Monitor(Protocol):
    """Reports and saves the progress of a model that trains in epochs. One that is fitted in one go can ignore it."""

    curve: list[CurvePoint]
    """A point for each epoch that is done, in this call or an earlier one."""
    checkpoint: Weights | None
    """The state after the last of an earlier call's epochs, if there was one."""

    def epoch_done(self, state: Callable[[], Weights]) -> None:
        """Take note of the curve's new point, and save `state()` if a checkpoint is due."""


class PairScores(NamedTuple):
    """What a model says of clips whose action it is not told."""

    actions: Floats
    """The log-probability of each of its actions, as [clips, actions]."""
    adverbs: Floats
    """What `scores` would give under each of its actions, as [clips, actions, adverbs]."""
    are_log_probabilities: bool = False
    """Whether those say how likely each adverb is, and not only how it stands to its antonym."""

    def log_probabilities(self, labels: Labels) -> Floats:
        """Return each pair's: the probability of its action, times the confidence in its adverb."""
        if self.are_log_probabilities:
            return self.actions[:, :, None] + self.adverbs
        return self.actions[:, :, None] - np.logaddexp(0, -log_odds(self.adverbs, labels))


class RankedPairs(NamedTuple):
    """How well a model's pairs fit some clips. Both fields are [clips, actions, adverbs]."""

    fit: Floats
    """Higher for a pair that fits better."""
    scores: Floats
    """What the confidence in each adverb comes from."""


class Model(ABC):
    """A model of how actions are done. A subclass gives the five abstract methods, and may refine the others."""

    defaults: ClassVar[Mapping[str, Any]] = {}
    """The settings that it takes besides `seed` and `window`, each with its default. Any other is refused."""
    reads_action_only: ClassVar[bool] = False
    """Whether it is given the split's action-only rows."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        self.spec = spec
        self.settings = spec.settings
        self.labels = spec.labels

    @abstractmethod
    def fit(self, examples: TrainingSet, monitor: Monitor) -> dict[str, Any]:
        """Learn from the examples, and return what it chose on the way, as anything that JSON can hold."""

    @abstractmethod
    def weights(self) -> Weights:
        """Return all that it has learnt."""

    @abstractmethod
    def load_weights(self, weights: Weights) -> None:
        """Become the model that gave these weights."""

    @abstractmethod
    def scores(self, clips: ClipFeatures, actions: Sequence[str]) -> Floats:
        """Return each clip's score for each adverb, given its action, which may be one that the labels lack.

        An adverb's score less its antonym's is the log-odds between the two.
        """

    @abstractmethod
    def pair_scores(self, clips: ClipFeatures) -> PairScores:
        """Return the scores of one of the `batches` of some clips, for every action and every pair."""

    @classmethod
    def completed(cls, given: Settings, split: Split, labels: Labels) -> Settings:
        """Return the `given` settings with the defaults filled in, some of which may follow the split or its labels."""
        missing = {name: value for name, value in cls.defaults.items() if getattr(given, name) is None}
        return replace(given, **missing)

    @classmethod
    def views(cls, settings: Settings) -> tuple[str, ...]:
        """Return the stored views, besides the plain one, that these settings need of the action-only clips."""
        return ()

    def scores_without_action(self, clips: ClipFeatures) -> Floats:
        """Return each adverb's score for a batch of clips with no action: as in the literature, its best under any."""
        return self.pair_scores(clips).adverbs.max(1)

    def ranked_pairs(self, clips: ClipFeatures, new_action: str | None) -> RankedPairs:
        """Return how well each pair fits a batch of clips, whose action is not given or is one that the labels lack."""
        scores = self.pair_scores(clips)
        return RankedPairs(scores.log_probabilities(self.labels), scores.adverbs)

    def describe(self, clips: ClipFeatures, new_action: str) -> Floats:
        """Return how well each pair fits all the clips of a new action together, as [actions, adverbs]."""
        return np.sum([self.ranked_pairs(batch, new_action).fit.sum(0) for batch in self.batches(clips)], 0)

    def min_confidence(self) -> Floats:
        """Return the confidence that a pseudo-label of each adverb must pass."""
        return np.full(len(self.labels.adverbs), 0.5)

    def batches(self, clips: ClipFeatures) -> Iterator[ClipFeatures]:
        """Yield the clips in order, few enough at a time to score them for every pair."""
        pairs = len(self.labels.actions) * len(self.labels.adverbs)
        return clips.batches(max(1, _PAIR_SCORES_AT_ONCE // pairs))


def score_rows(model: Model, loader: FeatureLoader, rows: pa.Table, part: str) -> tuple[Floats, Floats]:
    """Return a model's scores for the rows of a part, whose features the loader finds: with and without actions."""
    clips = loader.of_rows(rows, part)
    scores = finite(model.scores(clips, rows[ACTION].to_pylist()))
    without_action = [model.scores_without_action(batch) for batch in model.batches(clips)]
    return scores, np.concatenate(without_action)


def log_odds(scores: Floats, labels: Labels) -> Floats:
    """Return each adverb's lead over its antonym, along the last axis. An unpaired one's is over the best other."""
    rivals = scores[..., labels.opposite]
    if not labels.has_antonym.all():
        ordered = np.sort(scores, -1)
        best = ordered[..., -1:]
        best_other = np.where(scores == best, ordered[..., -2:-1], best)
        rivals = np.where(labels.has_antonym, rivals, best_other)
    return scores - rivals


def axis_count(labels: Labels) -> int:
    """Return the most adverbs that can be true of one clip: one of each antonym pair, and each unpaired one."""
    return int(np.count_nonzero(labels.opposite >= np.arange(len(labels.adverbs))))


def finite(values: Floats) -> Floats:
    """Return values that were computed from clips, with a line for each, unless some are not finite."""
    faulty = np.count_nonzero(~np.isfinite(values).all(tuple(range(1, values.ndim))))
    if faulty:
        raise InputError(f"The scores of {faulty:,} rows are not finite. Check the features for NaN and infinity.")
    return values
