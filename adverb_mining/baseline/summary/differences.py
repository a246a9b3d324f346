"""Methods' metrics on one set of test rows, and 95% intervals of their differences over both videos and seeds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import stdtrit

from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Codes, encode
from adverb_mining.dataset.scoring.intervals import UPPER_TAIL, Interval, paired_variance_terms
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.scoring.metrics import Floats, ScoredRows, antonym_credit, bootstrap
from adverb_mining.dataset.scoring.paired import Comparisons, PairedGroups
from adverb_mining.defaults import PAIRED_ACCURACY


class _Variance(NamedTuple):
    """One source's share of an estimate's variance."""

    variance: float
    degrees_of_freedom: int


class SharedTest:
    """Test rows that several methods have scored. Every method is measured on the same resamples of their videos."""

    def __init__(self, rows: pa.Table, labels: Labels) -> None:
        self.labels = labels
        self.truth = labels.adverb_codes(rows)
        self.videos, _ = encode(videos(rows))
        self.groups = PairedGroups(rows, labels)
        self.opponents = _random_opponents(self.groups)


class SeedMetrics:
    """A method's metrics for each seed, and how their mean varies with the test videos.

    Args:
        test: The rows.
        scores: The scores of each seed's run, as [rows, adverbs]. A prior has one entry.
    """

    def __init__(self, test: SharedTest, scores: Mapping[int, Floats]) -> None:
        self._test = test
        self._seeds = sorted(scores)
        seeds_scores = [scores[seed] for seed in self._seeds]
        self.values: dict[str, Floats] = {}
        """Each metric that the rows have, with a value for each seed in ascending order."""
        if len(test.groups):
            self._measure_paired_accuracy(seeds_scores)

        scorings = [ScoredRows(scored, test.truth, test.labels.opposite) for scored in seeds_scores]
        metrics = [scored.metrics() for scored in scorings]
        resampled = [figures.metrics() for figures in bootstrap(scorings, test.videos)]
        self._resampled_means = {}
        for name in metrics[0]:
            self.values[name] = np.array([of_seed[name] for of_seed in metrics])
            self._resampled_means[name] = np.mean([of_seed[name] for of_seed in resampled], 0)

    def _measure_paired_accuracy(self, seeds_scores: Sequence[Floats]) -> None:
        groups = self._test.groups
        accuracies = []
        right = []
        outcomes = []
        for scores in seeds_scores:
            margins = groups.margins(scores)
            comparisons = Comparisons(groups, margins)
            accuracies.append(comparisons.accuracy())
            right.append(comparisons.right)
            wins = antonym_credit(margins, margins[self._test.opponents])
            outcomes.append(np.where(groups.is_first, wins, 1 - wins))
        self.values[PAIRED_ACCURACY] = np.array(accuracies)
        self._right = np.mean(right, 0)
        self._outcomes = np.mean(outcomes, 0)

    def lead_over(self, other: "SeedMetrics", metric: str) -> tuple[float, Interval]:
        """Return this method's mean of a `metric` less the `other`'s, and the interval of that difference.

        The variance over test videos and that over seeds are added, with Satterthwaite's degrees of freedom.
        """
        lead = float(self.values[metric].mean() - other.values[metric].mean())
        if metric == PAIRED_ACCURACY:
            of_videos = self._paired_variance(other, lead)
        else:
            leads = self._resampled_means[metric] - other._resampled_means[metric]
            of_videos = _Variance(float(np.nanvar(leads, ddof=1)), int(self._test.videos.max()))
        if not of_videos.degrees_of_freedom:  # one video says nothing of any other
            return lead, (-1.0, 1.0)

        sources = [of_videos, *self._seed_variances(other, metric)]
        total = sum(source.variance for source in sources)
        if not total:
            return lead, (lead, lead)
        freedom = 1 / sum((source.variance / total) ** 2 / source.degrees_of_freedom for source in sources)
        half_width = float(stdtrit(freedom, UPPER_TAIL) * total**0.5)
        return lead, (max(lead - half_width, -1.0), min(lead + half_width, 1.0))

    def _seed_variances(self, other: "SeedMetrics", metric: str) -> list[_Variance]:
        samples = [self.values[metric], other.values[metric]]
        if self._seeds == other._seeds:  # methods that share a seed can share their first weights and their batches
            samples = [self.values[metric] - other.values[metric]]
        return [_Variance(sample.var(ddof=1) / len(sample), len(sample) - 1) for sample in samples if len(sample) > 1]

    def _paired_variance(self, other: "SeedMetrics", lead: float) -> _Variance:
        """As for one model's paired accuracy, but a comparison's own variance is estimated from a sample of them."""
        groups = self._test.groups
        member_videos = self._test.videos[groups.members]
        video_count = len(np.unique(member_videos))
        if video_count == 1:
            return _Variance(0, 0)
        errors = self._outcomes - other._outcomes - lead
        squared_errors = groups.sums(errors**2) / (groups.first_rows + groups.second_rows)
        residuals = self._right - other._right - lead
        every_group = np.ones(len(groups), bool)
        of_videos, counted_twice = paired_variance_terms(groups, member_videos, every_group, residuals, squared_errors)
        variance = max(of_videos - counted_twice, of_videos / 2)  # what is counted twice is at most half
        return _Variance(variance * video_count / (video_count - 1), video_count - 1)


def _random_opponents(groups: PairedGroups) -> Codes:
    """Return, for each member, a member of the other side of its group."""
    side = 2 * groups.group + np.where(groups.is_first, 0, 1)
    other_side = 2 * groups.group + np.where(groups.is_first, 1, 0)
    sizes = np.bincount(side)
    starts = np.cumsum(sizes) - sizes
    places = np.random.default_rng(0).integers(sizes[other_side])
    return np.argsort(side, kind="stable")[starts[other_side] + places]
