"""Measure scores on one part of a split, with intervals, beside the priors."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.results import AdverbMetrics, Evaluation, KindMetrics, MetricEstimates, PairMetrics
from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Mask, encode
from adverb_mining.dataset.scoring.intervals import Z_95, Interval, paired_interval, wilson
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.scoring.metrics import Floats, ScoredRows, bootstrap
from adverb_mining.dataset.scoring.paired import CHANCE, Comparisons, PairedGroups
from adverb_mining.dataset.scoring.priors import prior_scores, prior_without_action
from adverb_mining.dataset.splits.split import Split
from adverb_mining.defaults import KINDS, METRICS, PAIRED_ACCURACY, PRIORS
from adverb_mining.schema import TRAIN

_SUBJECT = "subject"
_WITHOUT_ACTION = "without action"


class _Paired(NamedTuple):
    """The paired accuracy of some adverbs, and what it rests on."""

    accuracy: float | None
    interval: Interval | None
    rows: int
    groups: int

    def of_prior(self) -> "_Paired":
        """A prior gives all of a group's rows one margin, so every comparison ties."""
        if self.accuracy is None:
            return self
        return self._replace(accuracy=CHANCE, interval=(CHANCE, CHANCE))

    def gain(self) -> "_Paired":
        """The lead over any prior."""
        if self.accuracy is None or self.interval is None:
            return self
        low, high = self.interval
        return self._replace(accuracy=self.accuracy - CHANCE, interval=(low - CHANCE, high - CHANCE))


def evaluate_scores(
    subject: str,
    scores: Floats,
    split: Split,
    part: str,
    rows: pa.Table,
    rows_without_features: int = 0,
    without_action: Floats | None = None,
    forced_choice: bool = False,
) -> Evaluation:
    """Measure scores, and both priors beside them.

    Args:
        subject: The name of what gave the scores.
        scores: A line for each of `rows`, and a column for each of the split's adverbs.
        split: The split that the rows come from.
        part: The part that they come from.
        rows: The rows that were scored.
        rows_without_features: How many more rows the part has.
        without_action: As `scores`, but from a model that is not told the action.
        forced_choice: Whether the scores only choose between each row's adverb and its antonym. They then have no mAP.
    """
    labels = Labels.of(split)
    subject_scores = {_SUBJECT: scores}
    if without_action is not None:
        subject_scores[_WITHOUT_ACTION] = without_action
    measured = _Measured(subject_scores, labels, split.parts[TRAIN], rows, forced_choice)
    every_adverb = np.ones(len(labels.adverbs), bool)
    paired = measured.paired(every_adverb)
    values = measured.metric_table(_SUBJECT, every_adverb)
    gains = {}
    for prior in PRIORS:
        gains[prior] = _estimates(values - measured.metric_table(prior, every_adverb), paired.gain(), lowest=-1)
    return Evaluation(
        **vars(_estimates(values, paired)),
        subject=subject,
        split=split.name,
        part=part,
        rows=len(rows),
        paired_rows=paired.rows,
        paired_groups=paired.groups,
        priors=measured.priors(every_adverb, paired),
        gains=gains,
        by_kind=measured.by_kind(split.kinds),
        by_pair=measured.by_pair(split.kinds),
        by_adverb=measured.by_adverb(),
        rows_without_features=rows_without_features,
        without_action=None if without_action is None else measured.without_action(every_adverb),
    )


def score_prior(kind: str, split: Split, part: str) -> Evaluation:
    """Score one `kind` of prior on a `part` of a `split`."""
    rows = split.parts[part]
    labels = Labels.of(split)
    scores = prior_scores(labels, split.parts[TRAIN], rows, kind)
    without_action = prior_without_action(labels.count_pairs(split.parts[TRAIN]), kind, len(rows))
    return evaluate_scores(f"{kind} prior", scores, split, part, rows, without_action=without_action)


class _Measured:
    """The subject's and the priors' figures, which add up over any choice of adverbs. A choice is a mask of all."""

    def __init__(
        self, scores: Mapping[str, Floats], labels: Labels, training: pa.Table, rows: pa.Table, forced_choice: bool
    ) -> None:
        self._labels = labels
        truth = labels.adverb_codes(rows)
        scored_rows = partial(ScoredRows, truth=truth, opposite=labels.opposite, ranked=not forced_choice)
        scorings = {name: scored_rows(scored) for name, scored in scores.items()}
        for prior in PRIORS:
            scorings[prior] = scored_rows(prior_scores(labels, training, rows, prior))
        self._adverb_rows = np.bincount(truth, minlength=len(labels.adverbs))
        self._tested_adverbs = scorings[_SUBJECT].adverbs
        self._figures = {name: scored.by_adverb() for name, scored in scorings.items()}

        video_codes, _ = encode(videos(rows))
        draws = bootstrap(list(scorings.values()), video_codes)
        self._draws = dict(zip(scorings, draws, strict=True))
        self._groups = PairedGroups(rows, labels)
        self._comparisons = {}
        for name, scored in scores.items():
            self._comparisons[name] = Comparisons(self._groups, self._groups.margins(scored))
        self._member_videos = video_codes[self._groups.members]

    def paired(self, adverbs: Mask, name: str = _SUBJECT) -> _Paired:
        """Return the paired accuracy of one `name` on these `adverbs`."""
        chosen = adverbs[self._groups.first_adverb]
        return _Paired(
            accuracy=self._comparisons[name].accuracy(chosen),
            interval=paired_interval(self._comparisons[name], self._member_videos, chosen),
            rows=int(self._groups.first_rows[chosen].sum() + self._groups.second_rows[chosen].sum()),
            groups=int(chosen.sum()),
        )

    def metric_table(self, name: str, adverbs: Mask) -> Floats:
        """Return a line for each metric of one `name` on these `adverbs`: its value, and then each resample's."""
        chosen = adverbs[self._tested_adverbs]
        values = self._figures[name].metrics(chosen)
        draws = self._draws[name].metrics(chosen)
        return np.column_stack([list(values.values()), list(draws.values())])

    def without_action(self, adverbs: Mask) -> MetricEstimates:
        """Return the subject's metrics on these `adverbs` when it is given no action."""
        return _estimates(self.metric_table(_WITHOUT_ACTION, adverbs), self.paired(adverbs, _WITHOUT_ACTION))

    def priors(self, adverbs: Mask, paired: _Paired) -> dict[str, MetricEstimates]:
        """Return each prior's metrics on these `adverbs`, whose groups are those of `paired`."""
        return {prior: _estimates(self.metric_table(prior, adverbs), paired.of_prior()) for prior in PRIORS}

    def by_kind(self, kinds: Mapping[str, str]) -> list[KindMetrics]:
        """Return the result for each of the adverbs' `kinds`, and last for the adverbs that have none."""
        adverb_kinds = [kinds.get(adverb) for adverb in self._labels.adverbs]
        results = []
        for kind in dict.fromkeys([*KINDS, *kinds.values(), None]):
            adverbs = np.array([own_kind == kind for own_kind in adverb_kinds])
            rows = int(self._adverb_rows[adverbs].sum())
            if not rows:
                continue
            paired = self.paired(adverbs)
            results.append(
                KindMetrics(
                    **vars(_estimates(self.metric_table(_SUBJECT, adverbs), paired)),
                    kind=kind,
                    rows=rows,
                    paired_rows=paired.rows,
                    paired_groups=paired.groups,
                    priors=self.priors(adverbs, paired),
                )
            )
        return results

    def by_pair(self, kinds: Mapping[str, str]) -> list[PairMetrics]:
        """Return the paired accuracy of each antonym pair, with its entry in `kinds`."""
        labels = self._labels
        results = []
        for code, adverb in enumerate(labels.adverbs):
            antonym_code = labels.opposite[code]
            rows = int(self._adverb_rows[code] + self._adverb_rows[antonym_code])
            if antonym_code <= code or not rows:
                continue
            paired = self.paired(np.arange(len(labels.adverbs)) == code)
            results.append(
                PairMetrics(
                    adverb=adverb,
                    antonym=labels.antonyms[adverb],
                    kind=kinds.get(adverb),
                    paired_accuracy=paired.accuracy,
                    interval=paired.interval,
                    rows=rows,
                    paired_rows=paired.rows,
                    paired_groups=paired.groups,
                )
            )
        return results

    def by_adverb(self) -> list[AdverbMetrics]:
        """Return the antonym accuracy and the average precision of each adverb."""
        figures = self._figures[_SUBJECT]
        results = []
        for column, code in enumerate(self._tested_adverbs):
            adverb = self._labels.adverbs[code]
            rows = int(self._adverb_rows[code])
            accuracy = self._accuracy(_SUBJECT, column)
            results.append(
                AdverbMetrics(
                    adverb=adverb,
                    antonym=self._labels.antonyms[adverb] if self._labels.has_antonym[code] else None,
                    rows=rows,
                    antonym_accuracy=accuracy,
                    interval=None if accuracy is None else wilson(accuracy, rows),
                    average_precision=_unless_nan(figures.average_precision[0, column]),
                    prior_accuracy={prior: self._accuracy(prior, column) for prior in PRIORS},
                )
            )
        return results

    def _accuracy(self, name: str, column: int) -> float | None:
        return _unless_nan(self._figures[name].accuracy[0, column])


def _unless_nan(figure: float) -> float | None:
    return None if np.isnan(figure) else float(figure)


def _estimates(metric_table: Floats, paired: _Paired, lowest: float = 0) -> MetricEstimates:
    metrics: dict[str, Any] = dict.fromkeys(METRICS)
    intervals: dict[str, Interval | None] = {PAIRED_ACCURACY: paired.interval} | dict.fromkeys(METRICS)
    for name, line in zip(METRICS, metric_table, strict=True):
        estimate = float(line[0])
        if np.isnan(estimate):  # the antonym accuracy of unpaired adverbs, or the mAP of a forced choice
            continue
        # Repeated rows bias average precision upwards, so the resamples give only the interval's width.
        half_width = Z_95 * float(np.nanstd(line[1:], ddof=1))
        metrics[name] = estimate
        intervals[name] = (max(estimate - half_width, float(lowest)), min(estimate + half_width, 1.0))
    return MetricEstimates(paired_accuracy=paired.accuracy, **metrics, intervals=intervals)
