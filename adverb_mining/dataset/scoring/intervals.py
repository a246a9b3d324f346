"""95% intervals of a share, and of paired accuracy."""

import numpy as np

from adverb_mining.dataset.codes import Codes, Mask
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.scoring.paired import Comparisons, PairedGroups

Interval = tuple[float, float]
Z_95 = 1.96
UPPER_TAIL = 0.975


def wilson(share: float, rows: float, quantile: float = Z_95) -> Interval:
    """Return the Wilson interval of a `share` of some `rows`, which is of 95% at the default `quantile`."""
    # SciPy's refuses a count that ties have made a fraction.
    shrinkage = quantile**2 / rows
    centre = share + shrinkage / 2
    half_width = (shrinkage * share * (1 - share) + shrinkage**2 / 4) ** 0.5
    low = (centre - half_width) / (1 + shrinkage)
    high = (centre + half_width) / (1 + shrinkage)
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def paired_interval(comparisons: Comparisons, videos: Codes, chosen: Mask) -> Interval | None:
    """Return the 95% interval of paired accuracy over the choice of videos, or None if no group is chosen.

    The variance is that of resampling whole videos, in closed form. Drawing the resamples would break up small groups,
    and overstate the width by up to 45%. The variance gives Wilson's interval an effective number of rows.

    Args:
        comparisons: The outcomes.
        videos: The code of each member's video.
        chosen: The groups that count.
    """
    from scipy.special import stdtrit

    accuracy = comparisons.accuracy(chosen)
    if accuracy is None:
        return None
    if comparisons.tied.min() == 1:  # a blind model gets 0.5 on any videos
        return accuracy, accuracy
    members = np.flatnonzero(chosen[comparisons.groups.group])
    video_count = np.count_nonzero(np.bincount(videos[members]))
    if video_count == 1:
        return 0.0, 1.0

    effective_rows = _independent_rows(comparisons, chosen)
    variance = _variance(comparisons, videos, chosen, accuracy) * video_count / (video_count - 1)
    if variance > 0:
        effective_rows = min(effective_rows, accuracy * (1 - accuracy) / variance)
    return wilson(accuracy, effective_rows, float(stdtrit(video_count - 1, UPPER_TAIL)))


def _variance(comparisons: Comparisons, videos: Codes, chosen: Mask, accuracy: float) -> float:
    mean_squares = comparisons.by_group - comparisons.tied / 4
    squared_errors = mean_squares - 2 * accuracy * comparisons.by_group + accuracy**2
    residuals = comparisons.right - accuracy
    of_videos, counted_twice = paired_variance_terms(comparisons.groups, videos, chosen, residuals, squared_errors)
    return of_videos - counted_twice


def paired_variance_terms(
    groups: PairedGroups, videos: Codes, chosen: Mask, residuals: Floats, squared_errors: Floats
) -> tuple[float, float]:
    """Return the variance over videos of a mean of comparisons, and how much of that is counted twice.

    The first holds each comparison's own variance twice, once for either row.

    Args:
        groups: The groups.
        videos: The code of each member's video.
        chosen: The groups that count.
        residuals: For each member, the mean of its comparisons less the mean of all.
        squared_errors: For each group, the mean square of a comparison less the mean of all.
    """
    weights = np.where(chosen, groups.weight, 0) / groups.weight[chosen].sum()
    row_weights = weights[groups.group] / groups.side_rows
    of_videos = np.square(np.bincount(videos, row_weights * residuals)).sum()
    counted_twice = (weights**2 * squared_errors / (groups.first_rows * groups.second_rows)).sum()
    return float(of_videos), float(counted_twice)


def _independent_rows(comparisons: Comparisons, chosen: Mask) -> float:
    """The most that the rows can be worth: as many tosses of a coin as vary like Mann and Whitney's U by chance.

    The estimated variance of a few rows can be 0, as it is whenever all of them are right.
    """
    groups = comparisons.groups
    first_rows = groups.first_rows[chosen]
    second_rows = groups.second_rows[chosen]
    weights = groups.weight[chosen]
    group_variances = (first_rows + second_rows + 1) / (12 * first_rows * second_rows)
    variance = (weights**2 * group_variances).sum() / weights.sum() ** 2
    # Ties do not vary. The 1 keeps a few ties from passing for certainty.
    untied_share = 1 - (weights * comparisons.tied[chosen]).sum() / (weights.sum() + 1)
    return float(1 / (4 * variance * untied_share))
