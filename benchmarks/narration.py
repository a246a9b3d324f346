"""Precision on narration, and the share of true mentions that the rules for speech keep.

NARRATION is a folder with `tuning/` and `held-out/`, each with a subfolder of subtitles for each source that
docs/benchmarks.md credits. The labels grade mentions that the rules for written captions give.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from mining import LABELS, caption_hash
from scipy.stats import binomtest

import adverb_mining

PAIR = ["caption_hash", "action", "adverb"]
GROUPS = {
    "Automatic": ["youcook2", "youcook2-stripped", "golf", "youtube-how-to", "vlogs"],
    "YouTube's own": ["golf", "youtube-how-to", "vlogs"],
    "Punctuated": ["youcook2", "how2", "painting"],
    "Mostly unpunctuated": ["youcook2-stripped", "how2-stripped", "golf", "youtube-how-to", "vlogs"],
}


def graded_mentions(narration: Path, part: str) -> pd.DataFrame:
    """Return the labels of a `part` of the `narration`, each with its caption and whether `mine` keeps it."""
    with tempfile.TemporaryDirectory() as folder:
        sources = sorted((narration / part).iterdir())
        mined = adverb_mining.mine(sources, Path(folder) / "candidates.parquet", keep_rejected=True)
        candidates = pd.read_parquet(mined.path)
    candidates["caption_hash"] = candidates.caption.map(caption_hash)
    candidates["kept"] = candidates.rejected_by.isna()
    verdicts = candidates.groupby(PAIR).agg(caption=("caption", "first"), kept=("kept", "any"))
    labels = pd.read_csv(LABELS / "narration.csv", dtype=str)
    graded = labels[labels.part == part].join(verdicts, on=PAIR)
    return graded.assign(kept=graded.kept.eq(True))


def share(hits: pd.Series) -> str:
    """Return the share of `hits` that are true, with its Wilson interval."""
    low, high = binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
    return f"{hits.mean():.3f} ({low:.2f} to {high:.2f})"


def print_row(title: str, graded: pd.DataFrame) -> None:
    """Print a row of the table, with this `title`, for the `graded` mentions."""
    is_true = graded.grade != "wrong"
    kept = graded[graded.kept]
    cells = [
        title,
        len(graded),
        f"{is_true.mean():.2f}",
        len(kept),
        share(kept.grade != "wrong"),
        f"{(kept.grade == 'right').mean():.2f}",
        share(graded.kept[is_true]),
    ]
    print("|", " | ".join(map(str, cells)), "|")


def print_table(graded: pd.DataFrame) -> None:
    """Print the figures of the `graded` mentions: in all, by kind of source and by source."""
    print("| Source | Labelled | Of them true | Kept | Precision | Without the doubtful | True mentions kept |")
    print_row("All", graded)
    for title, sources in GROUPS.items():
        print_row(title, graded[graded.source.isin(sources)])
    for source, rows in graded.groupby("source"):
        print_row(source, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("narration", type=Path)
    parser.add_argument("--tuning", type=Path, help="write the graded tuning mentions here, for tools.speech_judge")
    arguments = parser.parse_args()
    if arguments.tuning:
        tuning = graded_mentions(arguments.narration, "tuning").dropna(subset="caption")
        tuning[["caption", "action", "adverb", "grade"]].to_csv(arguments.tuning, index=False)
    else:
        print_table(graded_mentions(arguments.narration, "held-out"))
