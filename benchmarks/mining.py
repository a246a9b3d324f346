"""Precision, recall and speed of mining, beside plain spaCy. `make bench` runs this.

SHARED is a folder with `data/`, `gold/dev.csv` and `baseline/plain_spacy.py`.
"""

import argparse
import hashlib
import sys
import tempfile
from pathlib import Path

import loky
import numpy as np
import pandas as pd
from captions import everything, standard
from paragraphs import activitynet, dream_1k, kit_ml, long_paragraphs, unpunctuated
from timing import COMMAND, Cost, measure

LABELS = Path(__file__).with_name("labels")
RESAMPLES = 2000
PLAIN_SPACY = "plain spaCy"
BUNDLED = "bundled"
RUNS = 3
"""How often the bundled miner is timed. The median counts."""
ONE_BLAS_THREAD = ["env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "BLIS_NUM_THREADS=1", "MKL_NUM_THREADS=1"]
INPUTS = {
    "corpora": standard,
    "dream-paragraphs": lambda data: long_paragraphs(dream_1k(data), 10_000, 200),
    "activitynet-paragraphs": lambda data: long_paragraphs(activitynet(data), 10_000, 200),
    "kit-ml": kit_ml,
    "essays": lambda data: long_paragraphs(dream_1k(data), 300, 3000),
    "run-ons": lambda data: unpunctuated(INPUTS["essays"](data)),
}
ONLY_FOR_MEMORY = ("essays", "run-ons")


def caption_hash(caption: str) -> str:
    """Return the hash by which our labels name a `caption`, since the captions are not ours to pass on."""
    return hashlib.sha256(" ".join(caption.lower().split()).encode()).hexdigest()[:16]


def labelled_sets(shared: Path) -> pd.DataFrame:
    """Return every labelled caption, with its text from the folder `shared` and the name of its set."""
    captions = everything(shared / "data").caption.drop_duplicates()
    text_of = dict(zip(captions.map(caption_hash), captions, strict=True))
    held_out = pd.read_csv(LABELS / "held-out.csv", keep_default_na=False, dtype=str)
    tuning = pd.read_csv(LABELS / "tuning.csv", keep_default_na=False, dtype=str)
    ours = pd.concat([held_out.assign(set="held out"), tuning.assign(set="tuned on")])
    ours["caption"] = ours.caption_hash.map(text_of)
    development = pd.read_csv(shared / "gold/dev.csv", keep_default_na=False).assign(set="gold/dev.csv")
    sets = pd.concat([ours, development], ignore_index=True)
    sets["clip_id"] = sets.index.astype(str)
    return sets[["set", "clip_id", "caption", "required", "allowed"]]


def quality(labels: pd.DataFrame, mined: pd.DataFrame) -> str:
    """Return the precision and recall of the `mined` pairs against the `labels`."""
    pairs = mined.clustered_action + ":" + mined.clustered_adverb
    pairs_of_clip = pairs.groupby(mined.clip_id.astype(str)).agg(set).to_dict()
    rows = []
    for label in labels.itertuples():
        predicted = pairs_of_clip.get(label.clip_id, set())
        required = set(label.required.split())
        acceptable = required.union(label.allowed.split())
        rows.append([len(predicted & acceptable), len(predicted), len(predicted & required), len(required)])
    counts = pd.DataFrame(rows, columns=["right", "predicted", "recalled", "required"])
    precision = share_with_interval(counts.right.to_numpy(), counts.predicted.to_numpy())
    recall = share_with_interval(counts.recalled.to_numpy(), counts.required.to_numpy())
    return f"precision {precision}, recall {recall}"


def share_with_interval(hits: np.ndarray, totals: np.ndarray) -> str:
    """Return the share that the captions' `hits` are of their `totals`, with a 95% interval from resampling them."""
    captions = len(hits)
    rng = np.random.RandomState(0)
    weights = rng.multinomial(captions, np.full(captions, 1 / captions), RESAMPLES)
    low, high = np.percentile((weights @ hits) / (weights @ totals), [2.5, 97.5])
    return f"{hits.sum() / totals.sum():.3f} ({low:.3f} to {high:.3f}) of {totals.sum()}"


def run_miner(miner: str, shared: Path, captions: Path, out: Path) -> Cost:
    """Mine the `captions` to `out`. The `miner` is a pipeline's name, or the plain spaCy script in `shared`."""
    out.unlink(missing_ok=True)
    if miner == PLAIN_SPACY:
        # Its best settings: a process for each core, and no threads that fight over them.
        script = shared / "baseline/plain_spacy.py"
        return measure(*ONE_BLAS_THREAD, sys.executable, script, captions, out, "--jobs", loky.cpu_count())
    command = [*COMMAND, "mine", captions, "--out", out]
    if miner != BUNDLED:
        command += ["--model", miner]
    return measure(*command)


def print_quality(miners: list[str], shared: Path, sets: list[str] | None, work: Path) -> None:
    """Print each miner's precision and recall on each labelled set, or only on the named `sets`."""
    labels = labelled_sets(shared)
    if sets:
        labels = labels[labels.set.isin(sets)]
    labels[["clip_id", "caption"]].to_csv(work / "labelled.csv", index=False)
    for miner in miners:
        run_miner(miner, shared, work / "labelled.csv", work / "mined.parquet")
        mined = pd.read_parquet(work / "mined.parquet")
        for title, rows in labels.groupby("set", sort=False):
            print(f"{miner:16} {title:13} {quality(rows, mined)}", flush=True)


def print_speed(miners: list[str], inputs: list[str], shared: Path, work: Path) -> None:
    """Print each miner's time and memory on each of the `inputs`. Plain spaCy must come first."""
    for name in inputs:
        captions = INPUTS[name](shared / "data")
        captions.to_csv(work / "all.csv", index=False)
        print(f"{name}: {len(captions):,} captions, {captions.caption.str.split().str.len().sum():,} words")
        seconds = {}
        for miner in [BUNDLED] if name in ONLY_FOR_MEMORY else miners:
            runs = RUNS if miner == BUNDLED and name not in ONLY_FOR_MEMORY else 1
            costs = sorted(run_miner(miner, shared, work / "all.csv", work / "mined.parquet") for _ in range(runs))
            cost = costs[runs // 2]
            seconds[miner] = cost.seconds
            ratio = f"{seconds[PLAIN_SPACY] / cost.seconds:.1f} times plain spaCy, " if PLAIN_SPACY in seconds else ""
            memory = f"{cost.largest_process_mb:,.0f} MB a process, {cost.all_processes_mb:,.0f} MB in all"
            print(f"  {miner:16} {cost.seconds:.1f} s, {ratio}{memory}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--models", nargs="*", default=[], help="other spaCy pipelines to measure")
    parser.add_argument("--sets", nargs="*", help="only these labelled sets")
    parser.add_argument("--inputs", nargs="*", choices=INPUTS, default=list(INPUTS), help="time only these")
    parser.add_argument("--no-speed", dest="speed", action="store_false")
    arguments = parser.parse_args()
    miners = [PLAIN_SPACY, BUNDLED, *arguments.models]
    with tempfile.TemporaryDirectory() as folder:
        print_quality(miners, arguments.shared, arguments.sets, Path(folder))
        if arguments.speed:
            print_speed(miners, arguments.inputs, arguments.shared, Path(folder))
