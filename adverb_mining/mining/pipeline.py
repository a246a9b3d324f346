"""Parse sentences with the bundled parser or another spaCy pipeline, and identify either."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from adverb_mining import resources
from adverb_mining.errors import InputError
from adverb_mining.mining.network.parser import NumpyParser
from adverb_mining.mining.parse import Doc
from adverb_mining.mining.words import split_words

_BATCH_WORDS = 20_000

_Stamps = tuple[tuple[Path, int, int, int], ...]
"""Each file of a pipeline, with its size and the times of its last changes."""


class _Parser(Protocol):
    def parse(self, sentences: list[list[str]]) -> list[Doc]:
        """Return the parses of some `sentences`, each given as its words."""


class Pipeline:
    """A loaded tagger and parser. With no `model`, it is the bundled one."""

    def __init__(self, model: str | None) -> None:
        self._parser: _Parser
        if model:
            from adverb_mining.mining.spacy_parser import SpacyParser

            self._parser = SpacyParser(model)
        else:
            self._parser = NumpyParser(resources.PARSER)

    def parse(self, texts: Iterable[str]) -> Iterator[Doc]:
        """Yield the parse of each of the `texts`. They are batched by their words, which bounds the memory."""
        batch = []
        words_in_batch = 0
        for text in texts:
            # The words are cut here, not by the pipeline, so that their positions are those of the screen.
            words = split_words(text)
            batch.append(words)
            words_in_batch += len(words)
            if words_in_batch >= _BATCH_WORDS:
                yield from self._parser.parse(batch)
                batch = []
                words_in_batch = 0
        if batch:
            yield from self._parser.parse(batch)


def describe(model: str | None) -> dict[str, str]:
    """Return the name of the pipeline `model` and the hash of its files, without loading it."""
    if not model:
        return {"name": "bundled", "sha256": _bundled_digest()}
    folder = _folder_of(model)
    if not (folder / "meta.json").is_file():
        raise InputError(f"{model}: no such spaCy pipeline. Install it, give its folder, or leave out `model`.")
    return {"name": folder.resolve().name, "sha256": _digest(_stamped_files(folder))}


def load_pipeline(model: str | None) -> Pipeline:
    """Return the pipeline `model`. Every recipe shares it, until its files change."""
    return _pipeline_of(model, describe(model)["sha256"])


@lru_cache(maxsize=2)
def _pipeline_of(model: str | None, _sha256: str) -> Pipeline:
    return Pipeline(model)


@cache
def _bundled_digest() -> str:
    return _digest(_stamped_files(resources.PARSER))


def _stamped_files(folder: Path) -> _Stamps:
    stamps = []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            status = path.stat()
            stamps.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return tuple(stamps)


@lru_cache(maxsize=8)
def _digest(stamps: _Stamps) -> str:
    digest = hashlib.sha256()
    for path, *_ in stamps:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _folder_of(model: str) -> Path:
    """Return the folder of a pipeline that is installed as a package or given by its path."""
    if model.isidentifier():
        spec = find_spec(model)
        if spec and spec.origin:
            return Path(spec.origin).parent
    return Path(model)
