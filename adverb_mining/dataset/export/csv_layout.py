"""The layout that hazeld/PseudoAdverbs and ExplainableML/ReGaDa read: one folder of CSV files for each split."""

import logging
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import RECORD
from adverb_mining.io.output_folder import write_json
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.schema import ANNOTATIONS, FORMAT_VERSION, LATER_COLUMNS, padded
from adverb_mining.vocabulary.antonyms import only_paired

_log = logging.getLogger(__name__)


def write_csv_split(split: Split, stage: Callable[[str], Path]) -> None:
    """Write the folder of a `split`, with each file at the place that `stage` gives for its name."""
    for part, rows in written_parts(split).items():
        write_csv(rows, stage(f"{split.name}/{part}.csv"))
    write_beside_parts(split, stage)


def written_parts(split: Split) -> dict[str, pa.Table]:
    """Return each part of a `split` with the columns that its CSV file has."""
    # PseudoAdverbs takes the longest span wherever the time columns exist, and fails on a gap in them.
    left_out = [] if _has_all_times(split) else ["start_time", "end_time"]
    left_out += [name for name in LATER_COLUMNS if not _has_any(split, name)]
    # It also wants the adverb columns in unlabelled.csv, where they stay empty.
    return {part: padded(rows, ANNOTATIONS).drop_columns(left_out) for part, rows in split.parts.items()}


def write_beside_parts(split: Split, stage: Callable[[str], Path]) -> None:
    """Write the antonyms and the record of a `split`, at the places that `stage` gives."""
    _warn_of_unpaired_adverbs(split)
    antonyms = pa.table({"adverb": list(split.antonyms), "antonym": list(split.antonyms.values())})
    write_csv(antonyms, stage(f"{split.name}/antonyms.csv"))
    write_json(stage(f"{split.name}/{RECORD}"), {"format_version": FORMAT_VERSION} | split.record().as_dict())


def _warn_of_unpaired_adverbs(split: Split) -> None:
    """The papers' code takes each row's antonym as its negative example."""
    unpaired = sorted(split.antonyms.keys() - only_paired(split.antonyms).keys())
    if unpaired:
        _log.warning("%s: the papers' code needs an antonym to train on %s", split.name, ", ".join(unpaired))


def _has_any(split: Split, column: str) -> bool:
    return any(padded(rows, ANNOTATIONS)[column].null_count < len(rows) for rows in split.parts.values())


def _has_all_times(split: Split) -> bool:
    return not any(rows["start_time"].null_count or rows["end_time"].null_count for rows in split.parts.values())
