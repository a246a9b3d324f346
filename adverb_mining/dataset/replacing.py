"""Keep a build from replacing a corpus that only has the same name as the new one."""

import hashlib
import os
from pathlib import Path

import pyarrow.compute as pc

from adverb_mining.dataset.annotation_files import annotations_name
from adverb_mining.dataset.annotation_tables import read_rows
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.provenance import Provenance


def source_digest(source: Path, folder: Path) -> str:
    """A hash of the way from a dataset's `folder` to a `source`, which stays the same if the two move together."""
    target = source.resolve()
    start = folder.resolve()
    way = os.path.relpath(target, start) if target.drive == start.drive else target
    return hashlib.sha256(os.fsencode(Path(way).as_posix())).hexdigest()


def refuse_overlap(folder: Path, source: Input) -> None:
    """Raise an error if the `folder` for a result is its `source`, lies inside it, or holds it."""
    if isinstance(source, MemoryTable):
        return
    # Inside the input, the result would be read as more splits the next time.
    if folder.resolve().is_relative_to(source.resolve()) or source.resolve().is_relative_to(folder.resolve()):
        raise OutputError(f"{folder}: overlaps the input {source}, which is kept as it is. Give another `out`.")


def refuse_namesake(folder: Path, name: str, provenance: Provenance, mined: Annotations | None = None) -> None:
    """Raise an error if the dataset has a corpus of this name from another source.

    Args:
        folder: The dataset's folder.
        name: The new corpus's name.
        provenance: Where the new corpus comes from.
        mined: Its rows, once they are known. Only they can tell where the earlier corpus did not record its source.
    """
    record = (read_manifest(folder) or {}).get("corpora", {}).get(name)
    path = folder / annotations_name(name)
    if record is None or not path.is_file():
        return
    earlier = Provenance(**record)
    if earlier.sample or earlier.published or (earlier.inputs and earlier.inputs == provenance.inputs):
        return
    if earlier.source:
        is_same = earlier.source == provenance.source
    elif not provenance.source:  # a known corpus, whose name says what it is
        is_same = bool(earlier.inputs)
    else:
        is_same = mined is None or _shares_most_captions(path, mined)
    if not is_same:
        is_in_memory = provenance.source in [file.sha256 for file in provenance.inputs]
        rename = 'name the new table, as in {"kitchen": table},' if is_in_memory else "rename the new source"
        raise OutputError(
            f"{folder}: has a corpus named {name} from another source, which would be lost. To keep both, {rename} or "
            "give another `out`. To drop the earlier one, add `replace=True`."
        )


def _shares_most_captions(path: Path, mined: Annotations) -> bool:
    earlier = read_rows(path, mined.corpus)
    if not earlier.num_rows:
        return True
    is_kept = pc.is_in(earlier["caption"], pc.unique(mined.rows["caption"]))
    return pc.mean(is_kept).as_py() > 0.5
