"""What questions cost to export and to score, how often their English is natural, and how replies are read.

time     exports DATASET, and a made-up split whose test part has a million rows, into FOLDER
answers  scores answers to the test questions of SPLIT, and of that made-up split, as letters and as sentences
encoder  scores SPLIT zero-shot, with random vectors under the record of STORE, which a text-aligned encoder made
replies  counts the model-written replies in labels/replies.csv that are read rightly, unreadable and misread
wording  prints the sentence and foil of each pair in labels/wording.csv with its model-labelled grade, and the shares
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from timing import COMMAND, measure

import adverb_mining
from adverb_mining.dataset.questions.replies import LETTERS, read_reply
from adverb_mining.dataset.questions.wording import load_wording
from adverb_mining.dataset.splits.split import SEEN, Split
from adverb_mining.vocabulary.kinds import load_kinds
from adverb_mining.vocabulary.recipe import load_recipe

LABELS = Path(__file__).parent / "labels"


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


def time_answers(split, folder, count):
    for source in (split, make_split(folder / "made-up", count)):
        exported = adverb_mining.export(source, folder / f"{source.name}-questions", format="questions")
        lines = pd.read_json(exported.folder / source.name / "test.jsonl", lines=True, chunksize=100_000)
        questions = pd.concat(chunk[["id", "answer", "sentence"]] for chunk in lines)
        # A model that describes the clip never says the same thing twice.
        openings = "The clip has " + questions.index.astype(str) + " frames. "
        for style, replies in {"letters": questions["answer"], "sentences": openings + questions["sentence"]}.items():
            path = folder / f"{source.name}-{style}.jsonl"
            pd.DataFrame({"id": questions["id"], "answer": replies}).to_json(path, orient="records", lines=True)
            report(f"{len(questions):,} {style}", measure(*COMMAND, "evaluate", source, "--predictions", path))


def time_encoder(split, store, folder):
    model = adverb_mining.open_store(store)
    rng = np.random.default_rng(0)
    clip_ids = adverb_mining.load_split(split).test["clip_id"].unique()
    clips = ((clip_id, {"plain": rng.normal(size=(10, model.width))}) for clip_id in clip_ids)
    noise = adverb_mining.write_store(folder / "noise", clips, model.streams, model.record)
    report(f"{len(clip_ids):,} clips", measure(*COMMAND, "evaluate", split, "--zero-shot", "--features", noise.folder))


def report(name, cost):
    print(f"{name}: {cost.seconds:.1f} s, {cost.largest_process_mb:,.0f} MB")


def count_replies():
    replies = pd.read_csv(LABELS / "replies.csv", keep_default_na=False)
    outcomes = Counter()
    for reply in replies.itertuples():
        option = read_reply(reply.reply, (reply.option_a, reply.option_b))
        letter = "" if option is None else LETTERS[option]
        if letter == reply.choice:
            outcomes["read rightly"] += 1
        else:
            outcomes["misread" if letter else "unreadable"] += 1
    print(f"Of {len(replies)} replies: {dict(outcomes)}")


def show_wording():
    antonyms = load_recipe("wide").vocabulary.antonyms
    split = Split("wide", SEEN, {}, antonyms, kinds=load_kinds(antonyms))
    wording = load_wording()
    pairs = pd.read_csv(LABELS / "wording.csv")
    for pair in pairs.itertuples():
        sentences = [wording.sentence(pair.action, adverb, split) for adverb in (pair.adverb, pair.antonym)]
        print(pair.grade, *sentences, sep="\t")
    natural = pairs[pairs["grade"] == "natural"]
    print(f"Natural: {len(natural)} of {len(pairs)} pairs, {natural['rows'].sum():,} of {pairs['rows'].sum():,} rows")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, inputs in {"time": ["dataset"], "answers": ["split"], "encoder": ["split", "store"]}.items():
        timing = commands.add_parser(name)
        for path in (*inputs, "folder"):
            timing.add_argument(path, type=Path)
        if name != "encoder":
            timing.add_argument("--rows", type=int, default=1_000_000)
    commands.add_parser("replies")
    commands.add_parser("wording")
    arguments = parser.parse_args()
    if arguments.command == "time":
        time_exports(arguments.dataset, arguments.folder, arguments.rows)
    elif arguments.command == "answers":
        time_answers(arguments.split, arguments.folder, arguments.rows)
    elif arguments.command == "encoder":
        time_encoder(arguments.split, arguments.store, arguments.folder)
    elif arguments.command == "replies":
        count_replies()
    else:
        show_wording()


if __name__ == "__main__":
    main()
