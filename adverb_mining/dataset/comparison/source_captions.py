"""Find the captions that a corpus was built from, which show why a row that its miner accepts is missing."""

from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining import resources
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import Located
from adverb_mining.corpora.reading import Reading
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.io.downloads import cache_folder
from adverb_mining.io.user_file import sha256


class CaptionFinder:
    """Looks for a corpus's captions among the user's sources, then in the cache and the sample. It downloads nothing.

    Args:
        located: The files of each source that the user gave.
        options: How the user's tables are read.
        clips: The ids of the clips whose captions are wanted.
    """

    def __init__(self, located: Located, options: TableOptions, clips: pa.Array) -> None:
        self._located = located
        self._options = options
        self._clips = clips

    def captions_of(self, corpus: Annotations) -> pa.Table | None:
        """Return the wanted captions of a `corpus`, if the very files that it was built from are at hand."""
        inputs = {file.sha256: file.file for file in corpus.provenance.inputs}
        for reading, captions in self._given:
            same_files = reading.inputs.keys() == inputs.keys()
            if same_files or (not inputs and reading.corpus == corpus.corpus):
                return captions
        if not inputs:
            return None

        root = resources.SAMPLE if corpus.provenance.sample else cache_folder()
        folder = root / corpus.corpus
        paths = []
        for digest, name in inputs.items():
            path = folder / Path(name).name
            if not path.is_file() or sha256(path) != digest:
                return None
            paths.append(path)
        _, captions = self._read({folder: paths})[0]
        return captions

    @cached_property
    def _given(self) -> list[tuple[Reading, pa.Table]]:
        return self._read(self._located)

    def _read(self, located: Located) -> list[tuple[Reading, pa.Table]]:
        corpora = []
        for reading in read_corpora(located, self._options):
            batches = [self._wanted(batch) for batch in reading.batches()]
            corpora.append((reading, pa.concat_tables(batches)))
        return corpora

    def _wanted(self, captions: pa.Table) -> pa.Table:
        return captions.select(["clip_id", "caption"]).filter(pc.is_in(captions["clip_id"], self._clips))
