"""Three ridge regressions that each tell classes apart: by a plane, by like clips, and by the action alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from adverb_mining.baseline.pooled.centring import Centring
from adverb_mining.baseline.pooled.folds import balanced_weights
from adverb_mining.baseline.pooled.kernel import Kernel, relevant_columns
from adverb_mining.baseline.pooled.ridge import kernel_ridge, ridge
from adverb_mining.dataset.codes import Codes, Mask
from adverb_mining.dataset.scoring.metrics import Floats

PENALTIES = {"linear": (0.3, 3, 30), "kernel": (0.2, 2), "action": (2,)}
"""The penalties that each expert is fitted with. Each fit is one member of the blend."""
MAX_CENTRES = 2000
_ROWS_TO_TRUST_DEVIATIONS = 3000
"""With this many rows, a difference in standard deviations counts half as much as one in means."""
_INTERCEPT = 5
"""The value of the linear expert's constant column, in standard deviations of the others."""


class Question(NamedTuple):
    """Labelled clips, each of which is of one of some classes."""

    residuals: Floats
    """How each clip differs from its action's mean."""
    actions: Codes
    videos: Codes
    classes: Codes
    class_count: int

    def of_rows(self, rows: Mask) -> "Question":
        """Return the question with only these `rows`."""
        return Question(
            self.residuals[rows], self.actions[rows], self.videos[rows], self.classes[rows], self.class_count
        )

    def spread(self) -> Floats:
        """Return how much the classes' means and standard deviations differ in each column."""
        members = [self.residuals[self.classes == code] for code in np.unique(self.classes)]
        if not members:
            return np.zeros(self.residuals.shape[1], np.float32)
        means = [residuals.mean(0) for residuals in members]
        deviations = [residuals.std(0) for residuals in members]
        trust = len(self.classes) / (len(self.classes) + _ROWS_TO_TRUST_DEVIATIONS)
        return np.var(means, 0) + trust * np.var(deviations, 0)


class Classifier(NamedTuple):
    """The experts' answer to one question, with their weights in the blend multiplied in."""

    slopes: Floats
    """As [width, classes]."""
    intercepts: Floats
    """As [actions, classes]."""
    kernel: Kernel
    coefficients: Floats
    """As [centres, classes]."""

    def log_probabilities(self, means: Floats, actions: Codes, centring: Centring, kinship: Floats) -> Floats:
        """Return the classes' log-probabilities, as [clips, actions, classes].

        Args:
            means: Each clip's mean.
            actions: The actions to score every clip under.
            centring: What the clips are measured against.
            kinship: How much each action learns from each other.
        """
        clips = centring.standardised(means)
        offsets = centring.offsets[actions]
        logits = self.kernel.sums_under_each_action(clips, offsets, kinship[actions], self.coefficients)
        logits += (clips @ self.slopes)[:, None] - offsets @ self.slopes + self.intercepts[actions]
        return log_softmax(logits.astype(np.float32), 2)


class Experts:
    """Every expert, fitted to one question with each of its penalties.

    Args:
        question: The rows to learn from.
        columns: The columns that the kernel reads, and their stretch.
        kinship: How much each action learns from each other.
        rng: Chooses the kernel's centres, if there are too many rows.
    """

    def __init__(
        self, question: Question, columns: tuple[Codes, Floats], kinship: Floats, rng: np.random.Generator
    ) -> None:
        weights = balanced_weights(question.classes)
        # A rare class's rows are the likeliest to be drawn.
        centres = np.argsort(rng.exponential(size=len(weights)) / weights)[:MAX_CENTRES]
        read, stretch = columns
        self._kernel = Kernel(read, stretch, question.residuals[centres][:, read] * stretch, question.actions[centres])
        self._kinship = kinship
        self._linear_scale = question.residuals.shape[1] ** -0.5

        targets = np.eye(question.class_count, dtype=np.float32)[question.classes] - 1 / question.class_count
        features = self._features(question)
        self._coefficients = {
            "linear": ridge(features["linear"], targets, weights, PENALTIES["linear"]),
            "kernel": kernel_ridge(features["kernel"], centres, targets, weights, PENALTIES["kernel"]),
            "action": ridge(features["action"], targets, weights, PENALTIES["action"]),
        }

    def member_logits(self, question: Question) -> Floats:
        """Return what each member says of a `question`'s rows, as [rows, classes, members]."""
        features = self._features(question)
        return np.concatenate([np.tensordot(features[name], self._coefficients[name], 1) for name in PENALTIES], 2)

    def blended(self, member_weights: Floats) -> Classifier:
        """Return the sum of the members, with these `member_weights`."""
        summed = {}
        for name, weights in by_expert(member_weights.astype(np.float32)).items():
            summed[name] = self._coefficients[name] @ weights
        return Classifier(
            slopes=summed["linear"][:-1] * self._linear_scale,
            intercepts=summed["action"] + _INTERCEPT * self._linear_scale * summed["linear"][-1],
            kernel=self._kernel,
            coefficients=summed["kernel"],
        )

    def _features(self, question: Question) -> dict[str, Floats]:
        intercept = np.full(len(question.actions), _INTERCEPT * self._linear_scale, np.float32)
        return {
            "linear": np.column_stack([question.residuals * self._linear_scale, intercept]),
            "kernel": self._kernel.between(question.residuals, question.actions, self._kinship),
            "action": np.eye(len(self._kinship), dtype=np.float32)[question.actions],
        }


def fit_experts(questions: Sequence[Question], kinship: Floats, rng: np.random.Generator) -> list[Experts]:
    """Fit the experts to each of the `questions`. A column that tells on one of them is likely to tell on others."""
    columns = relevant_columns([question.spread() for question in questions])
    return [Experts(question, columns, kinship, rng) for question in questions]


def by_expert(member_values: Floats) -> dict[str, Floats]:
    """Divide `member_values`, one for each member, among the experts."""
    ends = np.cumsum([len(penalties) for penalties in PENALTIES.values()])
    return dict(zip(PENALTIES, np.split(member_values, ends[:-1]), strict=True))
