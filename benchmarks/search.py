"""Accuracy and speed of search. DATA is a folder with `concepts/thumos14-{scores,events}.csv`.

tune DATA      mean average precision of each setting, on the tuning half of the events only
accuracy DATA  mean average precision of each method, on the reporting half
query          seconds to load and to query 100,000 clips by 3,000 concepts
solver         the conditional gradient beside a full eigendecomposition a step
"""

import argparse
import hashlib
import itertools
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv
from sklearn.metrics import average_precision_score

from adverb_mining.baseline.word_vectors import embed
from adverb_mining.consensus.spectral import Agreement, fit_factor
from adverb_mining.defaults import MIN_RELEVANCE
from adverb_mining.searching.index import Index
from adverb_mining.searching.ranking import RankingSettings, ScoreMatrix, blend
from adverb_mining.searching.relevance import SentenceFit
from adverb_mining.searching.score_table import read_scores
from adverb_mining.searching.wording import plain_words
from adverb_mining.vocabulary.recipe import load_recipe

CASES = ("present", "removed", "rescaled", "broken")
"""rescaled: removed, and each row scaled back to its total, whose shortfall would give the removed score away.
broken: rescaled, and the scores of the most relevant concept left are shuffled."""
ROW_TOTAL = 2
TUNING_EVENTS = 50
RESAMPLES = 5000


def halves(events):
    """Split the events by a hash of their names, which was fixed before any result was seen."""
    order = sorted(events, key=lambda name: hashlib.sha256(name.encode()).hexdigest())
    return {"tuning": order[:TUNING_EVENTS], "reporting": order[TUNING_EVENTS:]}


class Event(NamedTuple):
    """One event's own classifier, how its sentence fits each concept, and which clips show it."""

    own_column: int
    fit: SentenceFit
    cosines: np.ndarray
    truth: np.ndarray


class Thumos:
    """The THUMOS'14 scores, with a sentence for each event of one half, or of "all"."""

    def __init__(self, data, half, template="{}"):
        self.table = read_scores(data / "concepts/thumos14-scores.csv")
        names = self.table.concepts
        clips_of_event = pd.read_csv(data / "concepts/thumos14-events.csv").groupby("event").clip_id.agg(set)
        events = names if half == "all" else halves(names)[half]
        concepts = Index(*self.table).concepts
        clips = self.table.clip_ids.to_pylist()
        texts = [" ".join(plain_words(name)) for name in names]
        sentences = [template.format(texts[names.index(event)]) for event in events]
        vectors = embed(texts + sentences, None)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        all_cosines = vectors[len(names) :] @ vectors[: len(names)].T
        self.events = []
        for event, sentence, cosines in zip(events, sentences, all_cosines, strict=True):
            truth = np.array([clip in clips_of_event[event] for clip in clips])
            self.events.append(Event(names.index(event), concepts.fit(sentence), cosines, truth))

    def given(self, event, case):
        """Return what a method is given for this event in this case: the scores, the fit and the cosines."""
        kept = np.ones(len(event.cosines), bool)
        if case != "present":
            kept[event.own_column] = False
        matrix = self.table.scores[:, kept]
        cosines = event.cosines[kept]
        if case in ("rescaled", "broken"):
            matrix *= ROW_TOTAL / matrix.sum(axis=1, keepdims=True)
        if case == "broken":
            np.random.default_rng(event.own_column).shuffle(matrix[:, cosines.argmax()])
        return ScoreMatrix(matrix), SentenceFit(event.fit.relevance[kept], event.fit.named[kept]), cosines

    def precisions(self, methods, case):
        """Return the methods' average precisions in a case, events by methods. No ranking counts as 0."""
        precisions = np.zeros((len(self.events), len(methods)))
        for row, event in enumerate(self.events):
            given = self.given(event, case)
            for column, method in enumerate(methods):
                predictions = method(*given)
                if predictions is not None:
                    precisions[row, column] = average_precision_score(event.truth, predictions)
        return precisions


def weighted_mean(concepts):
    """Return the simple method that weighs this many concepts by their cosines."""

    def method(scores, fit, cosines):
        top = np.argsort(-cosines)[:concepts]
        return scores.matrix[:, top] @ np.maximum(cosines[top], 0)

    return method


def ours(**changes):
    """Return our method, with these changes to its settings."""

    def method(scores, fit, cosines):
        order = np.argsort(-fit.relevance, kind="stable")
        relevant = order[fit.relevance[order] >= MIN_RELEVANCE]
        if not len(relevant):
            return None
        return blend(scores, fit, relevant, RankingSettings(**changes)).scores

    return method


def show(thumos, methods, cases=CASES):
    """Print each method's mean average precision in each case, and return the events' precisions."""
    precisions = {case: thumos.precisions(methods.values(), case) for case in cases}
    means = {case: precisions[case].mean(axis=0) for case in cases}
    print(pd.DataFrame(means, list(methods)).round(3).to_string(), end="\n\n")
    return precisions


def tune(data):
    """Try each setting on the tuning events."""
    methods = {f"mean of {count}": weighted_mean(count) for count in (1, 2, 3, 5, 10, 100)}
    for count, sharpness, spectral in itertools.product((3, 5, 10), (2, 4, 6, 8), (False, True)):
        changes = {"concepts": count, "sharpness": sharpness, "spectral": spectral}
        methods[f"ours {changes}"] = ours(**changes)
    methods["ours without shares"] = ours(shares=False)
    show(Thumos(data, "tuning"), methods, ("present", "removed", "broken"))


def show_lead(case, simple_precisions, our_precisions):
    """Print our ratio over the better simple method, with a bootstrap interval over the events."""
    rival = simple_precisions[:, simple_precisions.mean(axis=0).argmax()]
    events = len(rival)
    resamples = np.random.default_rng(0).integers(events, size=(RESAMPLES, events))
    ratios = our_precisions[resamples].mean(axis=1) / rival[resamples].mean(axis=1)
    low, high = np.percentile(ratios, [2.5, 97.5])
    print(
        f"{case}: {our_precisions.mean() / rival.mean():.2f} times the better simple method "
        f"(95% bootstrap {low:.2f} to {high:.2f}); {(our_precisions == 0).sum()} of {events} got no ranking"
    )


def accuracy(data):
    """Compare the methods on the reporting events."""
    methods = {
        "most relevant concept": weighted_mean(1),
        "weighted mean of 2": weighted_mean(2),  # the best count on the tuning events
        "ours": ours(),
        "ours without shares": ours(shares=False),
        "ours without reliabilities": ours(spectral=False),
    }
    print("The reporting events")
    for case, precisions in show(Thumos(data, "reporting"), methods).items():
        show_lead(case, simple_precisions=precisions[:, :2], our_precisions=precisions[:, 2])
    print('\nThe reporting events, as "a video of someone ... at the weekend"')
    show(Thumos(data, "reporting", "a video of someone {} at the weekend"), methods, ["present"])
    print("All events")
    show(Thumos(data, "all"), methods, ["present"])


def timed(function, *arguments):
    """Return a call's result and its seconds."""
    start = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - start


def fastest(repeats, function, *arguments):
    """Return the result and the seconds of the fastest of several calls."""
    runs = [timed(function, *arguments) for _ in range(repeats)]
    return min(runs, key=lambda run: run[1])


def random_table(clips, concepts):
    """Return random scores of concepts that are named like a run's pairs."""
    vocabulary = load_recipe().vocabulary
    pairs = itertools.product(sorted(vocabulary.antonyms), sorted(set(vocabulary.actions.values())))
    names = [f"{action} {adverb}" for adverb, action in pairs][:concepts]
    clip_ids = [f"clip{number}" for number in range(clips)]
    matrix = np.random.default_rng(0).random((len(names), clips), np.float32)
    return pa.table([clip_ids, *matrix], ["clip_id", *names])


def query(clips, concepts):
    """Time reading a table of this size, making its index, and searching it."""
    table = random_table(clips, concepts)
    with tempfile.TemporaryDirectory() as folder:
        csv_path = Path(folder, "scores.csv")
        csv.write_csv(table.slice(0, clips // 10), csv_path)
        print(f"read a CSV of {clips // 10:,} clips: {timed(read_scores, csv_path)[1]:.1f} s")
        parquet_path = Path(folder, "scores.parquet")
        pq.write_table(table, parquet_path, use_dictionary=False)
        del table
        loaded, seconds = timed(read_scores, parquet_path)
    print(f"read Parquet of {clips:,} clips by {len(loaded.concepts):,} concepts: {seconds:.1f} s")
    index, seconds = timed(Index, *loaded)
    print(f"load the encoder and make the index: {seconds:.1f} s")
    sentences = ["someone gently stirring a pot", "a dog runs backwards", "chopping onions", "a child dances"] * 3
    times = [timed(index.search, sentence)[1] for sentence in sentences]
    print(f"query: median {np.median(times):.3f} s, slowest {max(times):.3f} s")


def conditional_gradient(covariance, penalty):
    """Return the factor that our solver fits."""
    return fit_factor(Agreement.of_covariance(covariance), penalty, 10)


def proximal_gradient(covariance, penalty):
    """Fit the same objective by thresholding all the eigenvalues at each step. Return the factor and the steps."""
    fitted = np.zeros_like(covariance)
    for step in itertools.count(1):
        target = covariance.copy()
        np.fill_diagonal(target, np.diag(fitted))
        values, vectors = np.linalg.eigh(target)
        factor = vectors[:, values > penalty] * np.sqrt(values[values > penalty] - penalty)
        previous = fitted
        fitted = factor @ factor.T
        if np.linalg.norm(fitted - previous) <= 1e-4 * np.linalg.norm(fitted):
            return factor, step


def objective(covariance, factor, penalty):
    """Return what both solvers minimise."""
    error = factor @ factor.T - covariance
    np.fill_diagonal(error, 0)
    return (error**2).sum() / 2 + penalty * (factor**2).sum()


def solver(sizes, clips=5000):
    """Time both solvers on simulated correlations of each of these numbers of concepts."""
    rng = np.random.default_rng(0)
    for size in sizes:
        # An event that all the classifiers see, and a second cause that they share.
        causes = rng.normal(size=(clips, 2))
        loadings = [rng.uniform(0, 1, size), rng.normal(0, 0.3, size)]
        scores = causes @ loadings + rng.normal(size=(clips, size))
        covariance = np.corrcoef(scores.T)
        penalty = 3 * np.sqrt(size / clips)
        factor, seconds = fastest(3, conditional_gradient, covariance, penalty)
        repeats = 3 if size < 1000 else 1
        (full_factor, steps), full_seconds = fastest(repeats, proximal_gradient, covariance, penalty)
        gap = objective(covariance, factor, penalty) / objective(covariance, full_factor, penalty) - 1
        print(
            f"{size:5,} concepts: conditional gradient {seconds:.4f} s (rank {factor.shape[1]}), full "
            f"{full_seconds:.4f} s ({steps} steps), {full_seconds / seconds:.1f} times; objectives differ by {gap:.0e}"
        )


def main():
    """Run the benchmark that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["tune", "accuracy", "query", "solver"])
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("--clips", type=int, default=100_000)
    parser.add_argument("--concepts", type=int, default=3000)
    arguments = parser.parse_args()
    if arguments.what == "tune":
        tune(arguments.data)
    elif arguments.what == "accuracy":
        accuracy(arguments.data)
    elif arguments.what == "query":
        query(arguments.clips, arguments.concepts)
    else:
        smaller_sizes = [size for size in (10, 30, 100, 300, 1000) if size < arguments.concepts]
        solver([*smaller_sizes, arguments.concepts])


if __name__ == "__main__":
    main()
