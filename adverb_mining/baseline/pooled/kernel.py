"""The kernel between two clips: a Gaussian plus a dot product, times the kinship of their actions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.metrics import Floats

MAX_COLUMNS = 512
_DOT_PRODUCT_WEIGHT = 0.6
_LEVEL_REMOVED = 0.8
"""Two unrelated clips have a Gaussian of exp(-lengths). In wide features, that level would swamp the rest."""
_RELEVANCE_FLOOR = 0.2
_RELEVANCE_POWER = 0.75
_MAX_EXPONENT = 600


class Kernel(NamedTuple):
    """The kernel between any clip and some training clips, the centres."""

    columns: Codes
    """The columns that it reads."""
    stretch: Floats
    """What each of those is multiplied by."""
    centres: Floats
    """The centres' residuals, stretched."""
    centre_actions: Codes

    def between(self, residuals: Floats, actions: Codes, kinship: Floats) -> Floats:
        """Return the kernel of clips with these `residuals` and `actions`, given the actions' `kinship`."""
        points = residuals[:, self.columns] * self.stretch
        products = points @ self.centres.T
        lengths = _squared_lengths(points)[:, None] + _squared_lengths(self.centres)
        gaussian = np.exp(2 * products - lengths) - _LEVEL_REMOVED * np.exp(-lengths)
        return (gaussian + _DOT_PRODUCT_WEIGHT * products) * kinship[:, self.centre_actions][actions]

    def sums_under_each_action(self, clips: Floats, offsets: Floats, kinship: Floats, coefficients: Floats) -> Floats:
        """Return `between(clips - offsets[action], action) @ coefficients`, as [clips, actions, classes].

        Args:
            clips: The clips, standardised but not centred by action.
            offsets: The means of some actions.
            kinship: How much each of those learns from every action.
            coefficients: As [centres, classes].
        """
        points = (clips[:, self.columns] * self.stretch).astype(np.float64)
        origins = (offsets[:, self.columns] * self.stretch).astype(np.float64)
        point_products = points @ self.centres.T
        origin_products = origins @ self.centres.T
        weighted = kinship[:, self.centre_actions].T[:, :, None] * coefficients[:, None]
        dot_products = np.tensordot(point_products.astype(np.float32), weighted, 1)
        dot_products -= np.einsum("ac,cak->ak", origin_products, weighted)

        # exp(-|point - origin - centre|^2) is a product of three factors that each lack one of the three,
        # so one matrix product sums over the centres for every action.
        by_point, point_shift = _shifted_exp(2 * point_products)
        by_origin, origin_shift = _shifted_exp(-2 * origin_products - _squared_lengths(self.centres))
        distances = _squared_distances(points, origins)
        gaussians = np.tensordot(by_point, by_origin.T[:, :, None] * weighted, 1)
        gaussians *= np.exp(np.minimum(point_shift + origin_shift.T - distances, _MAX_EXPONENT))[:, :, None]
        levels = np.exp(-distances)[:, :, None] * np.tensordot(np.exp(-_squared_lengths(self.centres)), weighted, 1)
        return gaussians - _LEVEL_REMOVED * levels + _DOT_PRODUCT_WEIGHT * dot_products


def relevant_columns(spreads: Sequence[Floats]) -> tuple[Codes, Floats]:
    """Return a kernel's columns and their stretch, from the `spreads` of classes' means in each column."""
    relevance = np.sum(spreads, 0)
    if relevance.any():
        relevance /= relevance.mean()
    columns = np.argsort(-relevance, kind="stable")[:MAX_COLUMNS]
    stretch = (relevance[columns] + _RELEVANCE_FLOOR) ** _RELEVANCE_POWER
    # Two unrelated clips are then a squared distance of 1 apart, whatever the width.
    return columns, stretch / np.sqrt(2 * _squared_lengths(stretch))


def action_kinship(offsets: Floats) -> Floats:
    """Return how much each action learns from each other, by their `offsets`: 2 from itself, 1 from an unlike one."""
    distances = _squared_distances(offsets.astype(np.float64), offsets.astype(np.float64))
    return (1 + np.exp(-distances / max(float(np.median(distances)), 1))).astype(np.float32)


def _squared_lengths(vectors: Floats) -> Floats:
    return (vectors**2).sum(-1)


def _squared_distances(first: Floats, second: Floats) -> Floats:
    return _squared_lengths(first)[:, None] + _squared_lengths(second) - 2 * first @ second.T


def _shifted_exp(exponents: Floats) -> tuple[Floats, Floats]:
    """Return the exponentials with each line's largest at 1, and what was taken from that line's exponents."""
    shift = exponents.max(1, keepdims=True, initial=-_MAX_EXPONENT)
    return np.exp(exponents - shift), shift
