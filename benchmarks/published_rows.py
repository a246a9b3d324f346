"""The share of the published rows that each recipe finds again in those rows' own captions."""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from captions import published

import adverb_mining

KEY = ["clip_id", "clustered_action", "clustered_adverb"]


def fates(rows: pd.DataFrame, candidates: pd.DataFrame) -> pd.Series:
    """Return, for each of the `rows`, "found", the rule that rejects it among the `candidates`, or "no candidate"."""
    accepted_first = candidates.sort_values("rejected_by", na_position="first")
    best = accepted_first.drop_duplicates(KEY)
    best = best.assign(fate=best.rejected_by.fillna("found"))
    return rows.merge(best, "left", KEY).fate.fillna("no candidate")


def main(data: Path, work: Path) -> None:
    """Mine the published captions of `data` in the folder `work`, and print what became of their rows."""
    rows = published(data).reset_index(drop=True)
    rows["clip_id"] = rows.index.astype(str)
    captions = work / "captions.csv"
    rows[["clip_id", "caption"]].to_csv(captions, index=False)
    for recipe in ("paper", "clean"):
        mined = adverb_mining.mine(captions, work / "mined.parquet", recipe=recipe, keep_rejected=True)
        fate = fates(rows, pd.read_parquet(mined.path))
        share_found = (fate == "found").groupby(rows.dataset).mean()
        commonest_fates = fate.value_counts(normalize=True).head(8)
        print(recipe, share_found.round(3).to_dict())
        print("   ", commonest_fates.round(3).to_dict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().data, Path(folder))
