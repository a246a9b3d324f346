"""Find the captions that a corpus was built from, which show why a row that its miner accepts is missing."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining import resources
from adverb_mining.corpora import sources
from adverb_mining.corpora.reading import Reading
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.io.downloads import cache_folder
from adverb_mining.io.user_file import sha256


class CaptionFinder:
    """Looks among the user's sources, and else in the cache and the sample. It downloads nothing itself."""

    def __init__(self, located: dict[Path, list[Path]], columns: Mapping[str, str] | None, clips: pa.Array) -> None:
        self._located, self._columns, self._clips = located, columns, clips
        self._given: list[tuple[Reading, pa.Table]] | None = None

    def of(self, corpus: Annotations) -> pa.Table | None:
        """Return the corpus's captions of the wanted clips, if the very files that it was built from are at hand."""
        if self._given is None:
            self._given = self._read(self._located)
        inputs = {one.sha256: one.file for one in corpus.provenance.inputs}
        for reading, captions in self._given:
            if reading.inputs.keys() == inputs.keys() or (not inputs and reading.corpus == corpus.corpus):
                return captions
        folder = (resources.SAMPLE if corpus.provenance.sample else cache_folder()) / corpus.corpus
        paths = {digest: folder / Path(name).name for digest, name in inputs.items()}
        if paths and all(path.is_file() and sha256(path) == digest for digest, path in paths.items()):
            return self._read({folder: list(paths.values())})[0][1]
        return None

    def _read(self, located: dict[Path, list[Path]]) -> list[tuple[Reading, pa.Table]]:
        return [
            (reading, pa.concat_tables(map(self._wanted, reading.batches())))
            for reading in sources.read(located, self._columns)
        ]

    def _wanted(self, captions: pa.Table) -> pa.Table:
        return captions.select(["clip_id", "caption"]).filter(pc.is_in(captions["clip_id"], self._clips))
