"""What an export of questions costs, and how often its English is natural.

time     exports DATASET, and a made-up split whose test part has a million rows, into FOLDER
wording  prints the sentence and foil of each pair in labels/wording.csv with its model-labelled grade, and the shares
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from timing import COMMAND, measure

from adverb_mining.dataset.questions.wording import load_wording
from adverb_mining.dataset.splits.split import SEEN, Split
from adverb_mining.vocabulary.kinds import load_kinds
from adverb_mining.vocabulary.recipe import load_recipe

LABELS = Path(__file__).parent / "labels" / "wording.csv"


def make_split(folder, count):
    """Each row has a clip of its own, and any pair of the paper's recipe."""
    vocabulary = load_recipe("paper").vocabulary
    rng = np.random.default_rng(0)
    videos = [f"video{number:06}" for number in range(count)]
    rows = pd.DataFrame({"youtube_id": videos, "start_time": 10.0, "end_time": 20.0})
    rows["clip_id"] = rows["youtube_id"] + "_000010_000020"
    rows["action"] = rng.choice(sorted(set(vocabulary.actions.values())), count)
    rows["adverb"] = rng.choice(sorted(vocabulary.antonyms), count)
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_parquet(folder / "test.parquet")
    rows[:1].assign(clip_id="other", youtube_id="other").to_parquet(folder / "train.parquet")
    return folder


def time_exports(dataset, folder, count):
    for source in (dataset, make_split(folder / "made-up", count)):
        out = folder / f"{source.name}-questions"
        cost = measure(*COMMAND, "export", source, "--format", "questions", "--out", out)
        megabytes = sum(path.stat().st_size for path in out.rglob("*.jsonl")) / 1e6
        print(f"{source.name}: {cost.seconds:.1f} s, {cost.largest_process_mb:,.0f} MB, writing {megabytes:,.0f} MB")


def show_wording():
    antonyms = load_recipe("wide").vocabulary.antonyms
    split = Split("wide", SEEN, {}, antonyms, kinds=load_kinds(antonyms))
    wording = load_wording()
    pairs = pd.read_csv(LABELS)
    for pair in pairs.itertuples():
        sentences = [wording.sentence(pair.action, adverb, split) for adverb in (pair.adverb, pair.antonym)]
        print(pair.grade, *sentences, sep="\t")
    natural = pairs[pairs["grade"] == "natural"]
    print(f"Natural: {len(natural)} of {len(pairs)} pairs, {natural['rows'].sum():,} of {pairs['rows'].sum():,} rows")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    timing = commands.add_parser("time")
    timing.add_argument("dataset", type=Path)
    timing.add_argument("folder", type=Path)
    timing.add_argument("--rows", type=int, default=1_000_000)
    commands.add_parser("wording")
    arguments = parser.parse_args()
    if arguments.command == "time":
        time_exports(arguments.dataset, arguments.folder, arguments.rows)
    else:
        show_wording()


if __name__ == "__main__":
    main()
