"""Show on SYNTHETIC clips that the default method learns: render, then features, split, train and evaluate.

python benchmarks/demo_train.py FOLDER

It fails unless accuracy passes 90% where the priors get 50%, and falls to chance with shuffled labels.
"""

import argparse
import json
import shlex
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from synthetic_clips import ANTONYMS, SOURCE, render_corpus

from adverb_mining.cli import main as adverb_mining

CLIPS_A_PAIR = {"train": 12, "validation": 2, "test": 6}
PASS = 0.9
CHANCE_LEVEL = (0.4, 0.6)


def command(*words: object) -> None:
    """Run a command in this process, so that the libraries are imported only once."""
    print(f"\n$ adverb-mining {shlex.join(map(str, words))}", flush=True)
    try:
        adverb_mining([str(word) for word in words], "adverb-mining")
    except SystemExit as end:
        if end.code:
            raise


def shuffle_labels(annotations: Path, shuffled: Path) -> None:
    """Shuffle an action's adverbs with their antonyms outside the test part, so that exactly half stay right."""
    rows = pd.read_csv(annotations)
    rng = np.random.default_rng(0)
    for (_, _, adverb), group in rows[rows["split"] != "test"].groupby(["split", "action", "adverb"]):
        pair = next(pair for pair in ANTONYMS if adverb in pair)
        rows.loc[group.index, "adverb"] = rng.permutation(np.resize(pair, len(group)))
    rows.to_csv(shuffled, index=False)


def demonstrate(folder: Path, clips_a_pair: dict[str, int], **corpus: object) -> dict[str, dict]:
    """Return the test figures with true and with shuffled labels."""
    tables = {"true": render_corpus(folder, SOURCE, clips_a_pair, **corpus), "shuffled": folder / "shuffled.csv"}
    shuffle_labels(tables["true"], tables["shuffled"])
    command("features", folder / "clips", "--out", folder / "features", "--streams", "motion")
    results = {}
    for labels, table in tables.items():
        prefix = "" if labels == "true" else "shuffled-"
        dataset = folder / f"{prefix}dataset"
        run = folder / f"{prefix}run"
        split = dataset / "splits" / f"{SOURCE.name}-seen"
        command("split", table, "--out", dataset)
        command("train", split, "--features", folder / "features", "--out", run, "--replace")
        if labels == "true":
            command("evaluate", split, "--run", run)
        results[labels] = json.loads((run / "metrics.json").read_text())["test"]
    return results


def main() -> None:
    """Run the demo, and exit with an error if it does not learn."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    start = time.perf_counter()
    print(f"Rendering SYNTHETIC clips into {given.folder / 'clips'}", flush=True)
    results = demonstrate(given.folder, CLIPS_A_PAIR)
    true = results["true"]["antonym_accuracy_macro"]
    shuffled = results["shuffled"]["antonym_accuracy_macro"]
    prior = max(figures["antonym_accuracy_macro"] for figures in results["true"]["priors"].values())
    rows = results["true"]["rows"]
    print(f"\nSYNTHETIC clips, so this says nothing of real video. Accuracy on {rows} test clips:")
    print(f"  trained           {true:.1%}\n  video-blind prior {prior:.1%}\n  shuffled labels   {shuffled:.1%}")
    print(f"Took {time.perf_counter() - start:.0f} s.")
    low, high = CHANCE_LEVEL
    if not (true > PASS and low <= shuffled <= high):
        sys.exit(f"FAILED: it must pass {PASS:.0%}, and fall to {low:.0%} to {high:.0%} when shuffled.")


if __name__ == "__main__":
    main()
