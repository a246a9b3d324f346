"""Load a spaCy pipeline, and parse captions with it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from adverb_mining import resources
from adverb_mining.errors import InputError
from adverb_mining.mining.words import split_words

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

BUNDLED_NAME = "adverb_mining_captions"
"""The name in the bundled parser's meta.json. A pipeline of this name expects lower-case text."""
_BATCH_CAPTIONS = 256
_MOST_NEW_WORDS = 200_000
_UNUSED_COMPONENTS = ["ner", "lemmatizer", "senter", "textcat", "entity_linker", "entity_ruler"]


class Pipeline:
    """A loaded spaCy pipeline that has a tagger and a parser. With no `model`, it is the bundled one."""

    def __init__(self, model: str | None) -> None:
        self._nlp = _load(model)
        if not _tags_and_parses(self._nlp):
            raise InputError(f"{model}: has no tagger or no parser. Give a pipeline with both, or leave out `model`.")
        self._words_at_start = len(self._nlp.vocab)
        self._lower_case = self._nlp.meta.get("name") == BUNDLED_NAME

    def is_bloated(self) -> bool:
        """Whether it is time to load the pipeline afresh, since spaCy remembers every word that it meets."""
        return len(self._nlp.vocab) > self._words_at_start + _MOST_NEW_WORDS

    def parse(self, texts: Iterable[str]) -> Iterator[Doc]:
        """Yield the parse of each of the `texts`."""
        return self._nlp.pipe(self._unparsed_docs(texts), batch_size=_BATCH_CAPTIONS)

    def _unparsed_docs(self, texts: Iterable[str]) -> Iterator[Doc]:
        from spacy.tokens import Doc

        for text in texts:
            # The words are cut here, not by the pipeline, so that their positions are those of the screen.
            words = split_words(text)
            if self._lower_case:
                words = [word.lower() for word in words]
            yield Doc(self._nlp.vocab, words)


def _load(model: str | None) -> Language:
    import spacy
    from thinc.api import use_ops

    try:
        # numpy's matrix product is about three times as fast as the one that spaCy brings.
        with use_ops("numpy", use_blis=False):
            return spacy.load(model or resources.PARSER, exclude=_UNUSED_COMPONENTS)
    except (OSError, ValueError, ImportError, AttributeError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{model}: spaCy cannot load it ({reason}). Install it, or leave out `model`.") from None


def _tags_and_parses(nlp: Language) -> bool:
    assigned: set[str] = set()
    for component in nlp.pipe_names:
        assigned.update(nlp.get_pipe_meta(component).assigns)
    tags = "token.tag" in assigned or "token.pos" in assigned
    return tags and "token.dep" in assigned


def describe(model: str | None) -> dict[str, str]:
    """Return the name of the pipeline `model` and the hash of its files, without loading it."""
    folder = _folder_of(model)
    if not (folder / "meta.json").is_file():
        raise InputError(f"{model}: no such spaCy pipeline. Install it, give its folder, or leave out `model`.")
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
    name = folder.resolve().name if model else "bundled"
    return {"name": name, "sha256": digest.hexdigest()}


def _folder_of(model: str | None) -> Path:
    """Return the folder of a pipeline that is bundled, installed as a package or given by its path."""
    if not model:
        return resources.PARSER
    if model.isidentifier():
        spec = find_spec(model)
        if spec and spec.origin:
            return Path(spec.origin).parent
    return Path(model)
