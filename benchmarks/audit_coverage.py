"""How often the audit's 95% intervals hold the true precision.

Each trial draws a sample with `audit sample`'s code from a made-up dataset whose every row is known to be right or
wrong, loses a tenth of the rows as unavailable, and estimates with `audit report`'s code.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from adverb_mining.audit.answers import RIGHT, UNAVAILABLE, WRONG_ADVERB
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.precision import Estimator, Precision
from adverb_mining.audit.sampling import Design, Population
from adverb_mining.audit.score_interval import estimate
from adverb_mining.audit.verdicts import CREDIT, decide
from adverb_mining.schema import ANNOTATIONS, padded

ADVERBS = 34
SIZES = np.geomspace(2300, 12, ADVERBS).round().astype(int)  # a long tail, about as large as VATEX Adverbs
CORPORA = {"large": 0.7, "medium": 0.2, "small": 0.1}
UNAVAILABLE_SHARE = 0.1
DESIGNS = {
    "uniform, 50": {"count": 50},
    "uniform, 200": {"count": 200},
    "equal, 200": {"count": 200, "stratify": True},
    "square-root, 200": {"count": 200, "stratify": True, "allocation": "square-root"},
    "equal, 800": {"count": 800, "stratify": True},
}
PRECISIONS = {
    "all 50%": np.full(ADVERBS, 0.5),
    "all 90%": np.full(ADVERBS, 0.9),
    "all 98%": np.full(ADVERBS, 0.98),
    "rare ones bad": np.linspace(0.98, 0.5, ADVERBS),
    "commonest bad": np.r_[0.7, np.full(ADVERBS - 1, 0.98)],
}
ERROR_RATES = {
    "careful": (0.03, 0.03, 0.03),
    "one careless": (0.03, 0.03, 0.3),
    "two careless": (0.03, 0.03, 0.03, 0.3, 0.3),
}


class SimulatedDataset:
    """Rows that have only a corpus and an adverb. Each row's clip id is its position."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.adverbs = np.repeat(np.arange(ADVERBS), SIZES)
        self.corpora = rng.choice(list(CORPORA), SIZES.sum(), p=list(CORPORA.values()))
        columns = {
            "corpus": self.corpora,
            "clip_id": np.arange(SIZES.sum()).astype(str),
            "clustered_action": np.full(SIZES.sum(), "walk"),
            "clustered_adverb": self.adverbs.astype(str),
        }
        self._population = Population(padded(pa.table(columns), ANNOTATIONS))
        self._sizes = self._population.sizes()

    def draw(self, design: Design) -> tuple[Audit, np.ndarray]:
        """Return an audit of this design, and the position of each of its rows in the dataset."""
        rows, _ = self._population.draw(design)
        positions = rows["clip_id"].cast(pa.int64()).to_numpy()
        return Audit(Path(), rows, self._sizes, design.stratify), positions


def holds(figures: Precision, truth: np.ndarray) -> float:
    """1 if the interval holds the share of these rows that are right, 0 if not, and NaN if there is no interval."""
    if not figures.judged:
        return np.nan
    return float(figures.low <= truth.mean() <= figures.high)


def textbook(right: np.ndarray, adverbs: np.ndarray) -> tuple[float, float]:
    """The weighted mean, plus and minus 1.96 standard errors from each stratum's sample variance."""
    judged = np.bincount(adverbs, minlength=ADVERBS)
    seen = judged > 0
    judged = judged[seen]
    sizes = SIZES[seen]
    rates = np.bincount(adverbs, right, ADVERBS)[seen] / judged
    shares = sizes / sizes.sum()
    variances = (1 - judged / sizes) * rates * (1 - rates) / np.maximum(judged - 1, 1)
    margin = 1.96 * np.sqrt(shares**2 @ variances)
    return shares @ rates - margin, shares @ rates + margin


def simpler_intervals(dataset: SimulatedDataset, truth: np.ndarray, judged_positions: np.ndarray) -> dict[str, float]:
    """Whether the textbook interval, and one that ignores the strata, hold the true precision."""
    right = truth[judged_positions]
    low, high = textbook(right, dataset.adverbs[judged_positions])
    unweighted = estimate([right.sum()], [len(right)], [len(truth)])
    return {"textbook": low <= truth.mean() <= high, "unweighted": unweighted.low <= truth.mean() <= unweighted.high}


def trial(
    dataset: SimulatedDataset, design: Design, truths: dict[str, np.ndarray], rng: np.random.Generator
) -> dict[str, dict[str, float]]:
    """Draw one sample, and return how its intervals fare under each truth."""
    audit, positions = dataset.draw(design)
    is_judged = rng.random(len(positions)) >= UNAVAILABLE_SHARE
    adverb = rng.integers(ADVERBS)
    corpus = rng.choice(list(CORPORA))
    results = {}
    for name, truth in truths.items():
        judgements = np.where(truth[positions], RIGHT, WRONG_ADVERB)
        verdicts = np.where(is_judged, judgements, UNAVAILABLE)
        estimator = Estimator(audit, pd.Series(verdicts, dtype=object))
        overall = estimator.overall()
        results[name] = {
            "overall": holds(overall, truth),
            "an adverb": holds(estimator.of_adverb(str(adverb)), truth[dataset.adverbs == adverb]),
            "a corpus": holds(estimator.of_corpus(corpus), truth[dataset.corpora == corpus]),
            "margin": (overall.high - overall.low) / 2,
            "bias": overall.precision - truth.mean(),
        }
        if audit.stratified:
            results[name] |= simpler_intervals(dataset, truth, positions[is_judged])
    return results


def coverage(dataset: SimulatedDataset, trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """The mean results of the trials, with a row for each design and truth."""
    truths = {name: rng.random(SIZES.sum()) < rates[dataset.adverbs] for name, rates in PRECISIONS.items()}
    results = defaultdict(list)
    for label, settings in DESIGNS.items():
        for seed in range(trials):
            for name, result in trial(dataset, Design(**settings, seed=seed), truths, rng).items():
                results[label, name].append(result)
    return means(results)[["overall", "an adverb", "a corpus", "textbook", "unweighted", "margin", "bias"]]


def verdicts_by_method(votes: np.ndarray) -> dict[str, pd.Series]:
    """The verdicts that each way of deciding makes of a matrix of rows by reviewers."""
    answers = pd.DataFrame(np.where(votes, RIGHT, WRONG_ADVERB), dtype=object).rename(columns=str)
    return {
        "first alone": answers["0"],
        "majority": pd.Series(np.where(votes.mean(axis=1) > 0.5, RIGHT, WRONG_ADVERB)),
        "report": decide(answers).of_rows,
    }


def with_fallible_reviewers(dataset: SimulatedDataset, trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """What reviewers' slips do to the interval, which allows for sampling only, at 90% and 200 rows."""
    truth = rng.random(SIZES.sum()) < 0.9
    results = defaultdict(list)
    for seed in range(trials):
        audit, positions = dataset.draw(Design(seed=seed))
        for name, rates in ERROR_RATES.items():
            slips = rng.random((len(positions), len(rates))) < rates
            for method, verdicts in verdicts_by_method(truth[positions, None] ^ slips).items():
                overall = Estimator(audit, verdicts).overall()
                result = {
                    "overall": holds(overall, truth),
                    "bias": overall.precision - truth.mean(),
                    "mistaken verdicts": np.abs(verdicts.map(CREDIT) - truth[positions]).mean(),
                }
                results[name, method].append(result)
    return means(results)


def means(results: dict[tuple[str, str], list[dict[str, float]]]) -> pd.DataFrame:
    """A table with a row for each key, which holds the means of its results."""
    return pd.DataFrame({key: pd.DataFrame(rows, dtype=float).mean() for key, rows in results.items()}).T


def main() -> None:
    """Print the coverage of each design, its summaries, and the effect of fallible reviewers."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="for each design and dataset")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    dataset = SimulatedDataset(rng)
    table = coverage(dataset, arguments.trials, rng) * 100
    print(f"{SIZES.sum():,} rows, {arguments.trials:,} trials a line. Coverage in percent; margin and bias in points.")
    print(table.round(1).to_string(na_rep=""), end="\n\n")
    print(table.groupby(level=0, sort=False).agg(["mean", "min"]).round(1).to_string(na_rep=""), end="\n\n")
    print(table.agg(["mean", "min", "max"]).round(1).to_string(), end="\n\n")
    fallible = with_fallible_reviewers(dataset, max(arguments.trials // 2, 1), rng) * 100
    print(fallible.round(1).to_string())


if __name__ == "__main__":
    main()
