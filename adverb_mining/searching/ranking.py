"""Put the relevant concepts' scores on one scale, weigh them, and add them up."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adverb_mining.consensus.spectral import MIN_VOTERS, Agreement, Floats, reliabilities
from adverb_mining.errors import InputError
from adverb_mining.searching.relevance import SentenceFit

_EXACT_RELEVANCE = 0.999
_ZERO_DISTANCE = 1.01
"""A concept's distance from the sentence is this less its relevance, so it never reaches 0."""
_MAX_RANK = 2
_LEAST_TRUST = 0.05
_LARGEST_COLUMN = 0.25
"""If one concept holds more of all the scores than this, a clip's total says nothing about the rest."""
_SCORES_AT_ONCE = 1 << 22
_TINY = 1e-12


@dataclass(frozen=True)
class RankingSettings:
    """How concepts are blended. The defaults measured best on the tuning events of `benchmarks/search.py tune`."""

    concepts: int = 5
    """The most concepts that a sentence uses."""
    sharpness: float = 6
    """A concept weighs its distance from the sentence to minus this power."""
    shares: bool = True
    """Whether a probability becomes a share of its clip's total."""
    spectral: bool = True
    """Whether concepts are weighed by their estimated reliability too."""


class BlendedScores(NamedTuple):
    """The concepts that a sentence uses, and the score that they give each clip together."""

    concepts: NDArray[np.intp]
    """The position of each among the columns."""
    reliability: Floats
    """NaN where there is no estimate."""
    weights: Floats
    scores: Floats
    """NaN for a clip that none of the concepts scored."""


class ScoreMatrix:
    """The score of each clip for each concept. Only the few columns that a sentence uses are ever warped.

    Attributes:
        matrix: Clips by concepts, with NaN for a gap.
        varies: Whether each concept gives any two clips different scores.
    """

    def __init__(self, matrix: NDArray[np.float32]) -> None:
        self.matrix = matrix
        lowest = np.fmin.reduce(matrix)
        highest = np.fmax.reduce(matrix)
        if np.isinf([lowest, highest]).any():
            raise InputError("A score is infinite. Clip the scores to a finite range.")
        self.varies = lowest < highest
        self._are_probabilities = not (lowest < 0).any()
        self._clip_totals = None
        if self._are_probabilities:
            clip_totals, concept_totals = _totals(matrix)
            if concept_totals.max() < _LARGEST_COLUMN * concept_totals.sum():
                self._clip_totals = np.where(clip_totals > 0, clip_totals, 1)

    def warped(self, concepts: NDArray[np.intp], shares: bool) -> Floats:
        """Return some columns standardised, after taking logarithms if they are probabilities. A gap becomes 0.

        Args:
            concepts: The positions of the columns.
            shares: Whether to divide each probability by its clip's total first.
        """
        columns = self.matrix[:, concepts].astype(float)
        if shares and self._clip_totals is not None:
            columns /= self._clip_totals[:, None]
        if self._are_probabilities:
            least_positive = np.where(columns > 0, columns, np.inf).min(axis=0)
            columns = np.log(np.maximum(columns, least_positive / 2))
        columns -= np.nanmean(columns, axis=0)
        spread = np.maximum(np.nanstd(columns, axis=0), _TINY)
        return np.nan_to_num(columns / spread)


def _totals(matrix: NDArray[np.float32]) -> tuple[Floats, Floats]:
    """Return the sum of each row and of each column, without the gaps."""
    # In blocks, because `nansum` copies what it is given.
    step = max(1, _SCORES_AT_ONCE // matrix.shape[1])
    row_totals = np.zeros(len(matrix))
    column_totals = np.zeros(matrix.shape[1])
    for start in range(0, len(matrix), step):
        block = np.fmax(matrix[start : start + step], 0)
        row_totals[start : start + step] = block.sum(axis=1, dtype=float)
        column_totals += block.sum(axis=0)
    return row_totals, column_totals


def blend(
    scores: ScoreMatrix, fit: SentenceFit, candidates: NDArray[np.intp], settings: RankingSettings
) -> BlendedScores:
    """Score each clip by a weighted sum of the most relevant concepts.

    Args:
        scores: Each clip's score for each concept.
        fit: How each concept fits the sentence.
        candidates: The positions of the concepts that fit well enough, the most relevant first.
        settings: How many concepts to use, and how to weigh them.
    """
    chosen = candidates[: settings.concepts]
    relevance = fit.relevance[chosen]
    # A sentence that is a concept's name gets that classifier's own order.
    use_shares = settings.shares and relevance[0] < _EXACT_RELEVANCE
    warped = scores.warped(chosen, use_shares)
    reliability = _reliability(warped) if settings.spectral else np.full(len(chosen), np.nan)

    trust = np.maximum(np.nan_to_num(reliability), 0) + _LEAST_TRUST
    # A concept that the sentence names owes its place to that, and not to agreeing with its neighbours.
    trust = np.where(fit.named[chosen], trust.max(), trust)
    distances = _ZERO_DISTANCE - relevance
    weights = trust * distances**-settings.sharpness
    weights /= weights.sum()

    unscored = np.isnan(scores.matrix[:, chosen]).all(axis=1)
    return BlendedScores(chosen, reliability, weights, np.where(unscored, np.nan, warped @ weights))


def _reliability(warped: Floats) -> Floats:
    """Return each column's correlation with what they all detect, or NaNs if that cannot be estimated."""
    clips, concepts = warped.shape
    if concepts >= MIN_VOTERS:
        agreement = Agreement.of_covariance(warped.T @ warped / clips)
        noise_level = np.sqrt(concepts / clips)
        estimates = reliabilities(agreement, noise_level, _MAX_RANK)
        if estimates.any():
            return estimates
    return np.full(concepts, np.nan)
