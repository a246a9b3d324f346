"""The layout that the code of dmoltisanti/air-cvpr23 reads: one folder of CSV files for each split."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.export.csv_layout import write_beside_parts, written_parts
from adverb_mining.dataset.splits.split import Split
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.schema import TEST, TRAIN

_THEIR_NAMES = {
    "clip_id": "seg_id",
    "caption": "sentence",
    "action": "verb_pre_mapping",
    "adverb": "adverb_pre_mapping",
    "clustered_action": "clustered_verb",
}
_NUMBERED = {"verb_label": "clustered_action", "adverb_label": "clustered_adverb"}


def write_air_split(split: Split, stage: Callable[[str], Path]) -> None:
    """Write the folder of a `split`, with each file at the place that `stage` gives for its name."""
    classes = {name: _by_frequency(split, column) for name, column in _NUMBERED.items()}
    for part, rows in written_parts(split).items():
        if "start_time" in rows.column_names:
            rows = rows.append_column("duration", pc.round(pc.subtract(rows["end_time"], rows["start_time"]), 3))
        for name, column in _NUMBERED.items():
            rows = rows.append_column(name, pc.index_in(rows[column], classes[name]))
        names = [_THEIR_NAMES.get(name, name) for name in rows.column_names]
        write_csv(rows.rename_columns(names), stage(f"{split.name}/{part}_df.csv"))
    write_beside_parts(split, stage)


def _by_frequency(split: Split, column: str) -> pa.Array:
    """Their code numbers the words with this call of pandas, and trusts the files' numbers to agree, ties and all."""
    words = pa.concat_arrays([split.parts[part][column].combine_chunks() for part in (TRAIN, TEST)])
    return pa.array(words.to_pandas().value_counts().index.to_list(), pa.string())
