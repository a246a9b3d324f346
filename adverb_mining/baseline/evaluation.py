"""A result on one part of a split, with intervals, beside the priors."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.labels import Labels
from adverb_mining.baseline.metrics import Floats, Scored, resample
from adverb_mining.baseline.priors import prior_scores
from adverb_mining.baseline.settings import METRICS, PRIORS
from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import encode
from adverb_mining.dataset.splits.split import Split
from adverb_mining.schema import TRAIN

_DRAWS, _Z = 400, 1.96
Interval = tuple[float, float]


@dataclass(frozen=True)
class Figures:
    antonym_accuracy: float
    """Over rows, with ties counted as half."""
    antonym_accuracy_macro: float
    """Over adverbs."""
    map_weighted: float
    map_macro: float
    intervals: dict[str, Interval]
    """Of 95%, for each of the four."""


@dataclass(frozen=True)
class AdverbFigures:
    adverb: str
    antonym: str
    rows: int
    antonym_accuracy: float
    interval: Interval
    average_precision: float
    prior_accuracy: dict[str, float]


@dataclass(frozen=True)
class Evaluation(Figures):
    subject: str
    split: str
    part: str
    rows: int
    priors: dict[str, Figures]
    gains: dict[str, Figures]
    """Over each prior, with intervals from the same resamples."""
    by_adverb: list[AdverbFigures]
    rows_without_features: int = field(default=0, kw_only=True)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def assess(subject: str, scores: Floats, split: Split, part: str, rows: pa.Table, left_out: int = 0) -> Evaluation:
    """`scores` has a line for each of `rows`, and a column for each of the split's adverbs."""
    labels = Labels.of(split)
    truth = labels.adverb_codes(rows)
    every = [scores, *(prior_scores(labels, split.parts[TRAIN], rows, kind) for kind in PRIORS)]
    scored = [Scored(one, truth, labels.opposite) for one in every]
    # For each of them: the four estimates, then the same on each resample.
    own, *priors = (
        np.column_stack([list(one.metrics().values()), list(drawn.values())])
        for one, drawn in zip(scored, resample(scored, encode(videos(rows))[0], _DRAWS, seed=0), strict=True)
    )
    return Evaluation(
        **vars(_figures(own)),
        subject=subject,
        split=split.name,
        part=part,
        rows=len(rows),
        priors={kind: _figures(prior) for kind, prior in zip(PRIORS, priors, strict=True)},
        gains={kind: _figures(own - prior, lowest=-1) for kind, prior in zip(PRIORS, priors, strict=True)},
        by_adverb=_by_adverb(scored, labels),
        rows_without_features=left_out,
    )


def _figures(values: Floats, lowest: float = 0) -> Figures:
    """Repeated rows bias average precision upwards, so the resamples give only the interval's width."""
    estimate, reach = values[:, 0], _Z * values[:, 1:].std(1, ddof=1)
    ends = np.clip([estimate - reach, estimate + reach], lowest, 1).T.tolist()
    intervals = {name: (low, high) for name, (low, high) in zip(METRICS, ends, strict=True)}
    return Figures(**dict(zip(METRICS, estimate.tolist(), strict=True)), intervals=intervals)


def _by_adverb(scored: list[Scored], labels: Labels) -> list[AdverbFigures]:
    own, *priors = (np.concatenate(one.by_adverb()).T.tolist() for one in scored)
    return [
        AdverbFigures(
            adverb,
            labels.antonyms[adverb],
            int(rows),
            accuracy,
            _wilson(accuracy, rows),
            precision,
            {kind: prior[place][1] for kind, prior in zip(PRIORS, priors, strict=True)},
        )
        for place, (rows, accuracy, precision) in enumerate(own)
        for adverb in [labels.adverbs[scored[0].adverbs[place]]]
    ]


def _wilson(share: float, rows: float) -> Interval:
    """Written out, because ties make the count a fraction, which SciPy's refuses."""
    pull = _Z**2 / rows
    middle, reach = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return max(0.0, (middle - reach) / (1 + pull)), min(1.0, (middle + reach) / (1 + pull))
