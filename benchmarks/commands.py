"""Time and peak memory of every command, on a small input and on one ten times the usual size.

The small input is the sample. The usual one is the three corpora in DATA, so the large one is ten copies of their
captions, each copy with its own ids and ending. Features and votes are random. Video has its own benchmarks.
"""

import argparse
import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from timing import COMMAND, measure

from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.known import STANDARD
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.video.store import write_store

SPLIT = "out/splits/vatex-seen-20pct"
ASKED = "pooled-seen"
WIDTH = 520  # of both default streams
SECONDS = 10
VOTERS = 10


def write_captions(source: list[Path] | str, copies: int) -> None:
    """Write a CSV file for each corpus of the `source`, with that many `copies` of its captions."""
    for reading in read_corpora(locate(source), TableOptions()):
        rows = pd.concat(batch.to_pandas() for batch in reading.batches()).drop(columns="corpus")
        rows["caption"] = rows.caption.str.replace("\n", " ")
        for number in range(copies):
            copy = rows.assign(clip_id=rows.clip_id + f"-{number}", youtube_id=rows.youtube_id + f"-{number}")
            if number > 0:
                copy["caption"] += f" {number}"
            copy.to_csv(f"{reading.corpus}.csv", index=False, mode="a", header=number == 0)


def fill_sheet(rng: np.random.Generator) -> None:
    """Answer the exported sheet with `rng`, nine times in ten with "right"."""
    sheet = pd.read_csv("sheet.csv", dtype=str)
    sheet["answer"] = rng.choice(["right", "wrong adverb"], len(sheet), p=[0.9, 0.1])
    sheet.to_csv("filled.csv", index=False)


def write_answers(rng: np.random.Generator) -> None:
    """Answer each exported question with a sentence that names an option, chosen by `rng`."""
    questions = pd.read_json(f"questions/{ASKED}/test.jsonl", lines=True)
    replies = [f"The answer is {rng.choice(options)}." for options in questions["options"]]
    questions[["id"]].assign(answer=replies).to_json("answers.jsonl", orient="records", lines=True)


def write_votes(count: int, rng: np.random.Generator) -> None:
    """Write `count` votes from `rng`, by voters who are right 60 to 90% of the time."""
    item, voter = np.divmod(np.arange(count), VOTERS)
    truth = item % 2 == 0
    is_right = rng.random(count) < 0.6 + voter / 30
    votes = np.where(is_right, truth, ~truth)
    pd.DataFrame({"item": item, "voter": voter, "vote": votes}).to_csv("votes.csv", index=False)


def write_features(rng: np.random.Generator) -> None:
    """Write a store with noise from `rng` for each VATEX clip."""
    clips = pd.read_parquet("out/annotations/vatex.parquet").clip_id.unique()
    features = ((clip, {"plain": rng.random((SECONDS, WIDTH), "float32")}) for clip in clips)
    write_store("store", features, {"noise": WIDTH}, {})


def jobs(scale: int, wordnet: Path) -> Iterator[tuple[str, str]]:
    """Yield each job's name and command, preparing what it needs just before.

    Args:
        scale: What the numbers of audited rows and of votes are multiplied by.
        wordnet: The folder of WordNet's database files.
    """
    rng = np.random.default_rng(0)
    captions = " ".join(f"{name}.csv" for name in STANDARD)
    yield "build", f"build {captions} --out out"
    yield "mine", f"mine {captions} --out mentions.parquet"
    yield "split", "split out --out resplit --seed 1"
    yield "export", "export out --out hf"
    yield "export --format csv", "export out --out csv --format csv"
    yield "export --format questions", "export out --out questions --format questions"
    write_answers(rng)
    yield "evaluate, answers", f"evaluate out/splits/{ASKED} --predictions answers.jsonl"
    yield "check, every split", "check out"
    yield "compare, annotations and mentions", "compare out mentions.parquet"
    yield "clusters suggest", f"clusters suggest {captions} --wordnet {wordnet}"
    yield "audit sample", f"audit sample out --out audit --count {max(50, 20 * scale)} --stratify"
    yield "audit export", "audit export audit --out sheet.csv"
    fill_sheet(rng)
    yield "audit import", "audit import audit filled.csv --reviewer someone"
    yield "audit report", "audit report audit"
    yield "audit apply", "audit apply audit out --out verified"
    write_votes(1000 * scale, rng)
    yield "audit consensus", "audit consensus votes.csv --out labels.csv"
    yield "evaluate --prior", f"evaluate {SPLIT} --prior counts"
    write_features(rng)
    yield "train, pseudo-adverbs for 10 epochs", f"train {SPLIT} --features store --out runs/paper --epochs 10"
    yield "train", f"train {SPLIT} --features store --out runs/default"
    yield "results", "results runs"
    yield "evaluate", "evaluate runs/default"
    yield "predict", f"predict runs/default --rows {SPLIT} --out pseudo.parquet"
    yield "search", "search running --run runs/default --features store --out ranked.csv"


def measure_jobs(source: list[Path] | str, copies: int, scale: int, wordnet: Path) -> dict[str, str]:
    """Run every job on `copies` of the `source` in a temporary folder, and return each one's cells of the table."""
    cells = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_captions(source, copies)
        for name, command in jobs(scale, wordnet):
            cost = measure(*COMMAND, *command.split())
            cells[name] = f"{cost.seconds:.1f} s | {cost.all_processes_mb:,.0f} MB"
    return cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet")
    arguments = parser.parse_args()
    real = [arguments.data.resolve() / "captions" / name for name in STANDARD]
    wordnet = arguments.wordnet.resolve()
    small = measure_jobs("sample", copies=1, scale=1, wordnet=wordnet)
    large = measure_jobs(real, copies=10, scale=100, wordnet=wordnet)
    for name in small:
        print(f"| {name} | {small[name]} | {large[name]} |")
