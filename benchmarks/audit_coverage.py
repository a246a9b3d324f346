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
from adverb_mining.audit.intervals import estimate
from adverb_mining.audit.precision import Estimator
from adverb_mining.audit.sampling import Design, Population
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


class Dataset:
    def __init__(self, random: np.random.Generator) -> None:
        self.adverbs = np.repeat(np.arange(ADVERBS), SIZES)
        self.corpora = random.choice(list(CORPORA), SIZES.sum(), p=list(CORPORA.values()))
        columns = {
            "corpus": self.corpora,
            "clip_id": np.arange(SIZES.sum()).astype(str),
            "clustered_action": np.full(SIZES.sum(), "walk"),
            "clustered_adverb": self.adverbs.astype(str),
        }
        self._population = Population(padded(pa.table(columns), ANNOTATIONS))
        self._sizes = self._population.sizes()

    def draw(self, design: Design) -> tuple[Audit, np.ndarray]:
        rows, _ = self._population.draw(design)
        return Audit(Path(), rows, self._sizes, design.stratify), rows["clip_id"].cast(pa.int64()).to_numpy()


def textbook(right: np.ndarray, adverbs: np.ndarray) -> tuple[float, float]:
    """The weighted mean, plus and minus 1.96 standard errors from each stratum's sample variance."""
    judged = np.bincount(adverbs, minlength=ADVERBS)
    seen = judged > 0
    rates, judged, sizes = np.bincount(adverbs, right, ADVERBS)[seen] / judged[seen], judged[seen], SIZES[seen]
    shares = sizes / sizes.sum()
    reach = 1.96 * np.sqrt(shares**2 @ ((1 - judged / sizes) * rates * (1 - rates) / np.maximum(judged - 1, 1)))
    return shares @ rates - reach, shares @ rates + reach


def coverage(dataset: Dataset, trials: int, random: np.random.Generator) -> pd.DataFrame:
    truths = {name: random.random(SIZES.sum()) < rates[dataset.adverbs] for name, rates in PRECISIONS.items()}
    results: dict[tuple[str, str], list[dict[str, float]]] = defaultdict(list)
    for (label, settings), seed in ((design, seed) for design in DESIGNS.items() for seed in range(trials)):
        audit, places = dataset.draw(Design(**settings, seed=seed))
        judged = random.random(len(places)) >= UNAVAILABLE_SHARE
        adverb, corpus = random.integers(ADVERBS), random.choice(list(CORPORA))
        for name, truth in truths.items():
            verdicts = np.where(judged, np.where(truth[places], RIGHT, WRONG_ADVERB), UNAVAILABLE)
            estimator = Estimator(audit, pd.Series(verdicts, dtype=object))
            overall, true = estimator.overall(), truth.mean()
            result = {"overall": overall.low <= true <= overall.high, "margin": (overall.high - overall.low) / 2}
            result["bias"] = overall.precision - true
            for column, found, part in (
                ("an adverb", estimator.of_adverb(str(adverb)), truth[dataset.adverbs == adverb]),
                ("a corpus", estimator.of_corpus(corpus), truth[dataset.corpora == corpus]),
            ):
                result[column] = found.low <= part.mean() <= found.high if found.judged else np.nan
            if audit.stratified:
                right = truth[places[judged]]
                low, high = textbook(right, dataset.adverbs[places[judged]])
                result["textbook"] = low <= true <= high
                _, low, high = estimate([right.sum()], [len(right)], [len(truth)])
                result["unweighted"] = low <= true <= high
            results[label, name].append(result)
    means = pd.DataFrame({key: pd.DataFrame(rows, dtype=float).mean() for key, rows in results.items()}).T
    return means[["overall", "an adverb", "a corpus", "textbook", "unweighted", "margin", "bias"]]


def with_fallible_reviewers(dataset: Dataset, trials: int, random: np.random.Generator) -> pd.DataFrame:
    """The interval allows for sampling only. This shows what reviewers' slips do to it, at 90% and 200 rows."""
    truth = random.random(SIZES.sum()) < 0.9
    results = defaultdict(list)
    for seed in range(trials):
        audit, places = dataset.draw(Design(seed=seed))
        for name, rates in ERROR_RATES.items():
            votes = truth[places, None] ^ (random.random((len(places), len(rates))) < rates)
            answers = pd.DataFrame(np.where(votes, RIGHT, WRONG_ADVERB), dtype=object).rename(columns=str)
            majority = pd.Series(np.where(votes.mean(axis=1) > 0.5, RIGHT, WRONG_ADVERB))
            for method, verdicts in (
                ("first alone", answers["0"]),
                ("majority", majority),
                ("report", decide(answers).of_rows),
            ):
                found = Estimator(audit, verdicts).overall()
                mistaken = np.abs(verdicts.map(CREDIT) - truth[places]).mean()
                results[name, method].append(
                    (found.low <= truth.mean() <= found.high, found.precision - truth.mean(), mistaken)
                )
    means = {key: np.mean(rows, axis=0) for key, rows in results.items()}
    return pd.DataFrame(means, index=["overall", "bias", "mistaken verdicts"]).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="for each design and dataset")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    dataset = Dataset(random)
    table = coverage(dataset, arguments.trials, random) * 100
    print(f"{SIZES.sum():,} rows, {arguments.trials:,} trials a line. Coverage in percent; margin and bias in points.")
    print(table.round(1).to_string(na_rep=""), end="\n\n")
    print(table.groupby(level=0, sort=False).agg(["mean", "min"]).round(1).to_string(na_rep=""), end="\n\n")
    print(table.agg(["mean", "min", "max"]).round(1).to_string(), end="\n\n")
    print((with_fallible_reviewers(dataset, max(arguments.trials // 2, 1), random) * 100).round(1).to_string())


if __name__ == "__main__":
    main()
