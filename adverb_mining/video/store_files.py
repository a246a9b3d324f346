"""The files of a feature store, and how they are written.

Each view is one .npy file with every clip's seconds end to end. An index says which rows are whose.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import Update

KIND = "feature store"
VIEWS = ("plain", "weak", "strong", "fast")
DTYPE = np.dtype("<f4")
INDEX_FILE = "index.json"
VIEW_FILES = {view: f"{view}.npy" for view in VIEWS}
FILES = (INDEX_FILE, *VIEW_FILES.values())

Vectors = dict[str, NDArray[Any]]
"""One clip's vectors in each view, as [seconds, width]."""


def publish_store(
    update: Update,
    clips: Iterable[tuple[str, Vectors]],
    streams: Mapping[str, int],
    record: Mapping[str, Any],
    sources: Mapping[str, str],
    paths: Mapping[str, str] | None = None,
) -> None:
    """Write a store's files, and swap them into its folder.

    Args:
        update: The folder, held for an update.
        clips: Each clip's id and vectors. The first clip decides which views the store has.
        streams: Each stream's width.
        record: How the vectors were made.
        sources: The checksum of each clip's file, where it is known. It is read after the last clip.
        paths: The place of each clip's file in its folder, where the user named it.
    """
    clip_ids, lengths = _write_views(update, clips, sum(streams.values()))
    known_sources = {clip_id: sources[clip_id] for clip_id in clip_ids if clip_id in sources}
    index = {"clip_ids": clip_ids, "lengths": lengths, "sources": known_sources}
    if paths:
        index["paths"] = {clip_id: paths[clip_id] for clip_id in clip_ids if clip_id in paths}
    update.stage(INDEX_FILE).write_text(json.dumps(index), encoding="utf-8")
    update.publish({"clips": len(clip_ids), "streams": dict(streams), "views": list(lengths), "record": dict(record)})


class _ViewWriter:
    """One view's .npy file, written a clip at a time."""

    def __init__(self, file: BinaryIO, width: int) -> None:
        self._file = file
        self._width = width
        self.lengths: list[int] = []
        self.write_header()

    def add(self, clip_id: str, rows: NDArray[Any]) -> None:
        """Append the rows of the clip with this id."""
        if rows.shape[1:] != (self._width,) or not len(rows):
            raise InputError(f"Clip {clip_id} has the shape {rows.shape}. Give it [seconds, {self._width}].")
        self._file.write(np.ascontiguousarray(rows, DTYPE).data)
        self.lengths.append(len(rows))

    def write_header(self) -> None:
        """Write the shape so far at the start of the file."""
        # NumPy pads a header so that the first axis can grow in place.
        header = {"descr": DTYPE.str, "fortran_order": False, "shape": (sum(self.lengths), self._width)}
        self._file.seek(0)
        np.lib.format.write_array_header_1_0(self._file, header)


def _write_views(
    update: Update, clips: Iterable[tuple[str, Vectors]], width: int
) -> tuple[list[str], dict[str, list[int]]]:
    """Stage each view's file. Return the clips' ids, and their numbers of rows in each view."""
    clip_ids = []
    seen = set()
    writers: dict[str, _ViewWriter] = {}
    with ExitStack() as open_files:
        for clip_id, vectors in clips:
            if not writers:
                writers = _open_writers(update, vectors, width, open_files)
            if clip_id in seen:
                raise InputError(f"Clip {clip_id} is given twice. Give each clip once.")
            if set(vectors) != set(writers):
                raise InputError(f"Clip {clip_id} has the views {', '.join(vectors)}. Give it {', '.join(writers)}.")
            seen.add(clip_id)
            clip_ids.append(clip_id)
            for view, rows in vectors.items():
                writers[view].add(clip_id, rows)
        if not clip_ids:
            raise InputError(f"{update.folder}: there is no clip to store. Give at least one.")
        for writer in writers.values():
            writer.write_header()
    return clip_ids, {view: writer.lengths for view, writer in writers.items()}


def _open_writers(update: Update, first_clip: Vectors, width: int, open_files: ExitStack) -> dict[str, _ViewWriter]:
    writers = {}
    for view, name in VIEW_FILES.items():
        if view == "plain" or view in first_clip:
            file = open_files.enter_context(update.stage(name).open("wb"))
            writers[view] = _ViewWriter(file, width)
    return writers
